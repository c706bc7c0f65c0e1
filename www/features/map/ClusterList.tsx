import type { JSX } from "preact";
import { Button } from "../../components/Button";
import { selectionPreset, toggleSelection } from "../../state/selection";
import { formatInteger } from "../../utils/format";
import { isJsonEqual } from "../../utils/json";
import type { ClusterDescription } from "../../wasm/ui";

/** A toggle button for each cluster of the map, which describes it and selects its rows. */
export function ClusterList({ clusters }: { clusters: ClusterDescription[] }): JSX.Element {
  return (
    <ol class="cluster-list" aria-label="The map's clusters">
      {clusters.map(({ row_count: rowCount, class_mix: classMix, conditions }, index) => (
        <li key={index}>
          <Button
            pressed={isJsonEqual(selectionPreset.value, { cluster: index })}
            onClick={() => toggleSelection({ cluster: index })}
          >
            <span>
              <strong>Cluster {index + 1}</strong>, {formatInteger(rowCount)} rows{classMix && `: ${classMix}`}
            </span>
            <small>{conditions.join(" · ") || "No column sets it clearly apart."}</small>
          </Button>
        </li>
      ))}
    </ol>
  );
}
