import type { JSX } from "preact";
import { NumberField } from "../../components/NumberField";
import { RadioGroup } from "../../components/RadioGroup";
import { resolvedSettings } from "../../state/signals";
import { bindSetting } from "../common/bind-setting";

/** Inputs for the algorithm, the initialization and the schedules of the map. */
export function MapTrainingControls(): JSX.Element {
  const algorithm = resolvedSettings.value.map_algorithm;
  const initBinding = bindSetting("map", "init");
  return (
    <>
      <RadioGroup
        label="Training"
        {...bindSetting("map", "training")}
        value={algorithm}
        options={[
          ["batch", "Batch"],
          ["online", "Online"],
        ]}
      />
      <RadioGroup
        label="Start"
        {...initBinding}
        value={initBinding.value ?? "pca"}
        options={[
          ["pca", "Principal"],
          ["random", "Random"],
        ]}
      />
      <NumberField label="Radius" allowFraction {...bindSetting("map", "radius")} />
      <NumberField label="Epochs" {...bindSetting("map", "epochs")} />
      {algorithm === "online" && (
        <NumberField label="Learning rate" allowFraction {...bindSetting("map", "learning-rate")} />
      )}
    </>
  );
}
