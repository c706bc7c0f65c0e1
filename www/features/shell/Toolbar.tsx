import type { JSX } from "preact";
import { Alert } from "../../components/Alert";
import { Button } from "../../components/Button";
import { FileButton } from "../../components/FileButton";
import { Popover } from "../../components/Popover";
import iconUrl from "../../icon.svg";
import { openFile } from "../../state/open-table";
import { cancelPhases, runAllPhases } from "../../state/scheduler";
import { currentTable, displaySettings, errorMessages, runningPhase } from "../../state/signals";
import { IS_EMBEDDED } from "../../utils/embedding";
import { HideableControl } from "../common/HideableControl";
import { SampleGallery } from "../data/SampleGallery";
import { ExportMenu } from "../share/ExportMenu";
import { SharePanel } from "../share/SharePanel";

/** The sticky header, with the commands that open, run, share and export an experiment. */
export function Toolbar(): JSX.Element {
  const showsAllSections = !displaySettings.value.section;
  return (
    <header class="toolbar">
      <div>
        <h1>
          <img src={iconUrl} alt="" /> Siftmap
        </h1>
        {(showsAllSections || !currentTable.value) && (
          <>
            <HideableControl name="open">
              <FileButton label="Open a table" onSelect={openFile} />
            </HideableControl>
            <HideableControl name="samples">
              <Popover label="Samples" size="wide">
                {(close) => <SampleGallery close={close} />}
              </Popover>
            </HideableControl>
          </>
        )}
        <span class="spacer" />
        {IS_EMBEDDED && (
          <a
            href={location.href}
            target="_blank"
            rel="noopener"
            onClick={(event) => {
              event.currentTarget.href = location.href;
            }}
          >
            Open in a new tab
          </a>
        )}
        {runningPhase.value && <Button onClick={cancelPhases}>Cancel</Button>}
        <Button variant="primary" disabled={!currentTable.value} onClick={runAllPhases}>
          Run all
        </Button>
        <HideableControl name="link">
          <Popover label="Copy link" disabled={!currentTable.value}>
            {() => <SharePanel />}
          </Popover>
        </HideableControl>
        {showsAllSections && (
          <HideableControl name="export">
            <Popover label="Export" size="menu" disabled={!currentTable.value}>
              {(close) => <ExportMenu close={close} />}
            </Popover>
          </HideableControl>
        )}
      </div>
      <Alert message={errorMessages.value.toolbar} />
    </header>
  );
}
