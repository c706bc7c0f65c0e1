import type { JSX } from "preact";
import { NumberField } from "../../components/NumberField";
import { Slider } from "../../components/Slider";
import { getPendingSettings } from "../../state/scheduler";
import { regenerateTable, updateGeneratorSettings } from "../../state/settings-actions";
import { displaySettings, settingsWithoutThreshold } from "../../state/signals";
import type { GeneratorParams } from "../../wasm/ui";
import { HideableControl } from "../common/HideableControl";
import { useDraft } from "./use-draft";

/** Step of the overlap and label noise sliders. */
const SLIDER_STEP = 0.05;
/** Maximum fraction of flipped labels. */
const MAX_LABEL_NOISE = 0.5;

/** Sliders for the overlap and the label noise of a simulated sample. `params` holds the values in effect. */
export function DifficultySliders({ params }: { params: GeneratorParams }): JSX.Element {
  const [overlap, setOverlap] = useDraft(params.overlap, (value) => updateGeneratorSettings({ overlap: value }));
  const [labelNoise, setLabelNoise] = useDraft(settingsWithoutThreshold.value.table?.flip ?? 0, (fraction) =>
    regenerateTable({ table: { ...getPendingSettings().table, flip: fraction || undefined } }),
  );
  return (
    <>
      <HideableControl name="flip">
        <Slider
          label={`Wrong labels: ${Math.round(100 * labelNoise)}%`}
          value={labelNoise}
          min={0}
          max={MAX_LABEL_NOISE}
          step={SLIDER_STEP}
          onChange={setLabelNoise}
        />
      </HideableControl>
      <Slider
        label={`Overlap: ${overlap.toFixed(2)}`}
        value={overlap}
        min={0}
        max={1}
        step={SLIDER_STEP}
        onChange={setOverlap}
      />
    </>
  );
}

/** Inputs for the size of a simulated sample. `params` holds the values in effect, including defaults. */
export function GeneratorControls({ params }: { params: GeneratorParams }): JSX.Element {
  const generatorSettings = settingsWithoutThreshold.value.make ?? {};
  return (
    <div class="controls">
      <NumberField
        label="Rows"
        placeholder={params.row_count}
        value={generatorSettings.rows}
        onChange={(rowCount) => updateGeneratorSettings({ rows: rowCount })}
      />
      {!settingsWithoutThreshold.value.signals?.recording && (
        <NumberField
          label="Features"
          placeholder={params.feature_count}
          value={generatorSettings.features}
          onChange={(featureCount) => updateGeneratorSettings({ features: featureCount })}
        />
      )}
      {displaySettings.value.section && <DifficultySliders params={params} />}
    </div>
  );
}
