import type { JSX } from "preact";
import { formatProbability } from "../utils/format";
import type { RowDetail } from "../wasm/ui";
import { ClassLabel } from "./ClassLabel";

interface NeighborListProps {
  detail: RowDetail;
  classNames: string[];
  /** The name of each of `detail.deciding_columns`. */
  decidingNames: string[];
}

/** The status of one row, why it is doubted, and its nearest neighbors with their distances. */
export function NeighborList({ detail, classNames, decidingNames }: NeighborListProps): JSX.Element {
  const { line_number: lineNumber, weight, status, error_probability: errorProbability } = detail.row;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a scroll container must be focusable to scroll by keyboard
    <aside class="neighbors" aria-label="Nearest rows" tabIndex={0}>
      <p aria-live="polite">
        <strong>Line {lineNumber}</strong>
        {weight !== undefined && `, weight ${weight.toFixed(2)}: ${status}`}.
        {errorProbability !== undefined && ` Chance that its label is wrong: ${formatProbability(errorProbability)}.`}
      </p>
      {detail.reasons.map((reason) => (
        <p key={reason}>{reason}</p>
      ))}
      <table>
        <thead>
          <tr>
            <th scope="col" colSpan={2}>
              Nearest rows:
            </th>
            {decidingNames.map((name) => (
              <th scope="col" key={name} title={name}>
                {name}
              </th>
            ))}
            <th scope="col">Distance</th>
          </tr>
        </thead>
        <tbody>
          {detail.neighbors.map(([neighbor, distance]) => (
            <tr key={neighbor.row} title={neighbor.cells.join("  |  ")}>
              <td>
                {neighbor.class === undefined ? (
                  "no label"
                ) : (
                  <ClassLabel classIndex={neighbor.class} classNames={classNames} />
                )}
              </td>
              <td>line {neighbor.line_number}</td>
              {detail.deciding_columns.map((column) => (
                <td key={column}>{neighbor.cells[column]}</td>
              ))}
              <td>{distance.toFixed(2)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </aside>
  );
}
