import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Button } from "../../components/Button";
import { isComplete } from "../../state/scheduler";
import { updateSettings } from "../../state/settings-actions";
import { displaySettings } from "../../state/signals";
import { IS_EMBEDDED } from "../../utils/embedding";
import type { Section } from "../../wasm/ui";
import { LESSONS, type LessonContent } from "./lessons";

/** Delay before scrolling to the card, so that the figures above it have their final heights. */
const SCROLL_DELAY_MS = 300;

/** Shows one step at a time, so that the card is small enough to stay in view. */
function LessonSteps({ lesson }: { lesson: LessonContent }): JSX.Element {
  const cardRef = useRef<HTMLElement>(null);
  const hasScrolledRef = useRef(IS_EMBEDDED);
  const pageIndex = useSignal(0);
  const pages = [...lesson.steps, lesson.question, lesson.answer];
  // Scrolls to the card once, when all results are complete.
  useEffect(() => {
    if (!isComplete.value || hasScrolledRef.current) return;
    hasScrolledRef.current = true;
    setTimeout(() => {
      cardRef.current?.parentElement?.scrollIntoView();
      cardRef.current?.focus({ preventScroll: true });
    }, SCROLL_DELAY_MS);
  }, [isComplete.value]);
  const turnPage = (offset: number): void => {
    pageIndex.value = (pageIndex.value + offset + pages.length) % pages.length;
  };
  const stepCount = lesson.steps.length;
  const pageName = ["Question", "Answer"][pageIndex.value - stepCount] ?? `Step ${pageIndex.value + 1} of ${stepCount}`;
  return (
    <section ref={cardRef} class="card lesson sticky" aria-label="Lesson" tabIndex={-1}>
      <header>
        <h2>Lesson: {lesson.title}</h2>
        <Button variant="link header-action" onClick={() => turnPage(-1)}>
          Previous
        </Button>
        <Button variant="link" onClick={() => turnPage(1)}>
          {pageIndex.value === stepCount ? "Show the answer" : "Next"}
        </Button>
        <Button variant="link" onClick={() => updateSettings("page", { lesson: undefined })}>
          End the lesson
        </Button>
      </header>
      <p aria-live="polite">
        <strong>{pageName}.</strong> {pages[pageIndex.value]}
      </p>
    </section>
  );
}

/** The lesson that the link names. If `section` is given, renders nothing unless the lesson belongs to it. */
export function LessonCard({ section }: { section?: Section }): JSX.Element | null {
  const lesson = displaySettings.value.lesson && LESSONS[displaySettings.value.lesson];
  if (!lesson || (section && lesson.section !== section)) return null;
  return <LessonSteps key={lesson.title} lesson={lesson} />;
}
