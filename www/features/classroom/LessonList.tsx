import type { JSX } from "preact";
import { Button } from "../../components/Button";
import { displaySettings } from "../../state/signals";
import { navigateToFragment } from "../../state/url-sync";
import { decodeLink, encodeLink, type Lesson } from "../../wasm/ui";
import { isCheckingHandIns } from "./HandInChecker";
import { LESSONS } from "./lessons";

/** Opens the experiment of `lesson`. An exercise, its answers and its hidden controls stay. */
function openLesson(lesson: Lesson): void {
  const { table, settings } = decodeLink(LESSONS[lesson].fragment);
  const page = { ...displaySettings.value, lesson, lab: settings.page?.lab, name: undefined };
  navigateToFragment(encodeLink(table, { ...settings, page }));
}

export function LessonList({ close }: { close(): void }): JSX.Element {
  return (
    <>
      {(Object.keys(LESSONS) as Lesson[]).map((lesson, index) => (
        <Button
          key={lesson}
          onClick={() => {
            close();
            openLesson(lesson);
          }}
        >
          {index + 1}. {LESSONS[lesson].title}
        </Button>
      ))}
      <hr />
      <Button
        onClick={() => {
          close();
          isCheckingHandIns.value = true;
        }}
      >
        Check hand-ins
      </Button>
    </>
  );
}
