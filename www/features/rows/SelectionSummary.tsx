import type { JSX } from "preact";
import { BarChart } from "../../components/BarChart";
import { selectionDescription } from "../../state/selection-description";

/** The columns in which the selected rows differ most from the rest. */
export function SelectionSummary(): JSX.Element | null {
  const differences = selectionDescription.value?.differences;
  if (!differences) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex lint/a11y/useSemanticElements: a scroll container must be focusable
    <div class="selection-summary" role="group" aria-label="How these rows differ" tabIndex={0}>
      {differences.length === 0 && <p class="muted">No column sets these rows clearly apart from the rest.</p>}
      {differences.map(({ sentence, selected, rest }) => (
        <div key={sentence} class="column-difference" title="Blue: these rows. Grey: the rest.">
          <BarChart reference={rest} selected={selected} />
          <p>{sentence}</p>
        </div>
      ))}
    </div>
  );
}
