import type { JSX } from "preact";
import { DataTable } from "../../components/DataTable";
import { currentTable } from "../../state/signals";
import { formatPercent } from "../../utils/format";
import { getComparisonKey, modelScores } from "./model-scores";
import { getNetworkType, NETWORK_TYPES } from "./network-type";

/** The scores of both network types. Renders nothing until both are scored with the current table and settings. */
export function ModelComparison(): JSX.Element | null {
  const scores = NETWORK_TYPES.map((name) => ({ name, ...modelScores.value[name] }));
  const areComparable = scores.every(
    ({ table, comparisonKey }) => table === currentTable.value && comparisonKey === getComparisonKey(),
  );
  if (!areComparable) return null;
  return (
    <DataTable
      label="Crisp rules beside mixed shapes"
      columnHeaders={["Network", "Nodes", "Conditions", "Held-out accuracy"]}
    >
      {scores.map(({ name, singleShapeLabel, nodeCount, termCount, accuracy = 0 }) => (
        <tr key={name} class={name === getNetworkType() ? "emphasized" : ""}>
          <th scope="row">{singleShapeLabel ?? name}</th>
          <td>{nodeCount}</td>
          <td>{termCount}</td>
          <td>{formatPercent(accuracy)}</td>
        </tr>
      ))}
    </DataTable>
  );
}
