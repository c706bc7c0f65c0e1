import type { JSX } from "preact";
import { Button } from "../../components/Button";
import { Popover } from "../../components/Popover";
import { openSample } from "../../state/open-table";
import { openLab, updateSettings } from "../../state/settings-actions";
import { displaySettings } from "../../state/signals";
import { sessionEntries } from "../../storage/saved-sessions";
import { LessonList } from "../classroom/LessonList";
import { HideableControl } from "../common/HideableControl";
import { SavedSessionList } from "../share/SavedSessionList";

export function Introduction(): JSX.Element {
  const savedSessionCount = sessionEntries.value.length;
  return (
    <div class="intro">
      <p>
        Open, drop or paste a table of your own: <strong>it never leaves this tab</strong>.
      </p>
      <nav aria-label="More">
        <Button variant="link" onClick={() => openLab("filter")}>
          Lab
        </Button>
        <HideableControl name="samples">
          <Popover label="Lessons" buttonVariant="link" size="menu">
            {(close) => <LessonList close={close} />}
          </Popover>
          <Button variant="link" onClick={() => openSample("painted")}>
            Paint data
          </Button>
        </HideableControl>
        <Popover
          label={savedSessionCount > 0 ? `Saved work (${savedSessionCount})` : "Saved work"}
          buttonVariant="link"
        >
          {(close) => <SavedSessionList close={close} />}
        </Popover>
        <Button
          variant="link"
          pressed={displaySettings.value.projector ?? false}
          onClick={() => updateSettings("page", { projector: !displaySettings.value.projector })}
        >
          Projector mode{" "}
        </Button>
        <a href="manual/page.html" target="_blank" rel="noopener">
          Manual
        </a>
      </nav>
    </div>
  );
}
