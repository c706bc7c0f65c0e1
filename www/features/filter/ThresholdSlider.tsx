import type { JSX } from "preact";
import { Button } from "../../components/Button";
import { filterReport, resolvedSettings } from "../../state/signals";
import { bindSetting } from "../common/bind-setting";

/** The labels of the default threshold and of the overlap threshold. */
const PRESET_LABELS = ["likely wrong labels", "also where classes overlap"];
export const THRESHOLD_STEP = 0.01;
/** The default threshold has a third decimal if it is small. */
const THRESHOLD_FORMAT = new Intl.NumberFormat("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 3 });

export function ThresholdSlider(): JSX.Element {
  const overlapThreshold = resolvedSettings.value.overlap_threshold;
  const defaultThreshold = filterReport.value?.default_threshold ?? 0;
  const { value = defaultThreshold, onChange } = bindSetting("filter", "threshold");
  return (
    <div class="threshold-slider">
      <label class="field">
        <span>Threshold: {THRESHOLD_FORMAT.format(value)}</span>
        <input
          type="range"
          min={0}
          max={1}
          step={THRESHOLD_STEP}
          value={value}
          onInput={(event) => onChange(event.currentTarget.valueAsNumber)}
        />
      </label>
      <div class="slider-marks">
        {[defaultThreshold, overlapThreshold].map((preset, index) => (
          <span key={PRESET_LABELS[index]} style={{ "--position": preset }}>
            <Button
              variant="link"
              pressed={preset === value}
              onClick={() => onChange(index === 0 ? undefined : preset)}
            >
              {PRESET_LABELS[index]}
            </Button>
          </span>
        ))}
      </div>
    </div>
  );
}
