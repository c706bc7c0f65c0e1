import type { JSX } from "preact";
import { Select } from "../../components/Select";
import { selectedRuleIndex } from "../../state/selection";
import { report } from "../../state/signals";
import { setRegionAxes } from "../../state/tasks";
import type { RulesReport } from "../../wasm/ui";
import { Figure } from "../common/Figure";

/** The decision regions over two inputs. Selecting the other axis's input swaps the axes. */
export function DecisionRegions({ rules }: { rules: RulesReport }): JSX.Element {
  const [xInputIndex = 0, yInputIndex = 0] = report.value?.regions ?? [];
  const inputOptions = rules.fields.map(({ name }, index): [number, string] => [index, name]);
  return (
    <div>
      <Figure figure={{ kind: "regions", rule: selectedRuleIndex.value }} title="Regions" />
      {inputOptions.length > 2 && (
        <>
          <div class="controls axis-controls">
            <Select
              label="Across"
              value={xInputIndex}
              options={inputOptions}
              onChange={(inputIndex = 0) =>
                setRegionAxes([inputIndex, inputIndex === yInputIndex ? xInputIndex : yInputIndex])
              }
            />
            <Select
              label="Up"
              value={yInputIndex}
              options={inputOptions}
              onChange={(inputIndex = 0) =>
                setRegionAxes([inputIndex === xInputIndex ? yInputIndex : xInputIndex, inputIndex])
              }
            />
          </div>
          <p class="note">The other features take the values that are typical of each place.</p>
        </>
      )}
    </div>
  );
}
