import type { JSX } from "preact";
import { Checkbox } from "../../components/Checkbox";
import { NumberField } from "../../components/NumberField";
import { updateSettings } from "../../state/settings-actions";
import { resolvedSettings } from "../../state/signals";
import type { Shape } from "../../wasm/ui";
import { bindSetting } from "../common/bind-setting";
import { HideableControl } from "../common/HideableControl";

/** Inputs for the allowed node shapes and the target accuracy. */
export function ShapeControls(): JSX.Element {
  const { shapes: enabledShapes, default_rules: defaults } = resolvedSettings.value;
  const setShapeEnabled = (shape: Shape, isEnabled: boolean): void => {
    const shapes = isEnabled ? [...enabledShapes, shape] : enabledShapes.filter((other) => other !== shape);
    updateSettings("rules", { shapes, explain: undefined });
  };
  return (
    <HideableControl name="shapes">
      <fieldset class="field checkbox-group">
        <legend>Shapes to try</legend>
        {resolvedSettings.value.all_shapes.map((shape) => (
          <Checkbox
            key={shape}
            label={shape.replace("-", " ")}
            value={enabledShapes.includes(shape)}
            onChange={(isChecked) => setShapeEnabled(shape, isChecked)}
          />
        ))}
      </fieldset>
      <NumberField
        label="Target accuracy (0 to 1)"
        allowFraction
        placeholder={defaults.target_accuracy ?? "none"}
        {...bindSetting("rules", "target-accuracy")}
      />
    </HideableControl>
  );
}
