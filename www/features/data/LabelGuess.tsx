import type { JSX } from "preact";
import { Button } from "../../components/Button";
import { setLabelColumn } from "../../state/settings-actions";
import { labelColumnName } from "../../state/signals";
import type { Overview } from "../../wasm/ui";

/** States that the label column, or its absence, is a guess, with a button for each alternative. */
export function LabelGuess({ overview }: { overview: Overview }): JSX.Element | null {
  const alternatives = overview.label_alternatives;
  if (!alternatives) return null;
  const name = labelColumnName.value;
  return (
    <p class="note label-guess">
      {name ? `The label “${name}” is a guess.` : "No column looks like a label."}
      {(name || alternatives.length > 0) && " Use instead:"}
      {alternatives.map((alternative) => (
        <Button key={alternative} variant="link" onClick={() => setLabelColumn(alternative)}>
          {alternative}
        </Button>
      ))}
      {name && (
        <Button variant="link" onClick={() => setLabelColumn(undefined)}>
          no label
        </Button>
      )}
    </p>
  );
}
