import type { JSX } from "preact";
import { Disclosure } from "../../components/Disclosure";
import { NumberField } from "../../components/NumberField";
import { Select, toOptions } from "../../components/Select";
import { updateDataSettings } from "../../state/settings-actions";
import { resolvedSettings, settingsWithoutThreshold } from "../../state/signals";
import type { Overview, SignalSettings } from "../../wasm/ui";

/** A disclosure with the settings of feature extraction from signals. They take effect once `recording` is set. */
export function SignalOptions({ overview }: { overview: Overview }): JSX.Element {
  const signalSettings = settingsWithoutThreshold.value.signals ?? {};
  const applyChanges = (changes: SignalSettings): void => updateDataSettings({}, { ...signalSettings, ...changes });
  return (
    <Disclosure title="Recordings">
      <p>
        If each row is one sample of a signal, name the column that tells the recordings apart. Each is cut into
        segments, and a segment's band powers, covariances and entropies become its features.
      </p>
      <div class="controls">
        <NumberField
          label="Samples a second"
          allowFraction
          placeholder={resolvedSettings.value.default_sampling_rate}
          value={signalSettings.rate}
          onChange={(rate) => applyChanges({ rate })}
        />
        <NumberField
          label="Segment (seconds)"
          allowFraction
          placeholder={resolvedSettings.value.default_segment_seconds}
          value={signalSettings.segment}
          onChange={(segment) => applyChanges({ segment })}
        />
        <NumberField
          label="Bands"
          placeholder={resolvedSettings.value.default_band_count}
          value={signalSettings.bands}
          onChange={(bands) => applyChanges({ bands })}
        />
        <Select
          label="Recording column"
          value={signalSettings.recording}
          options={[[undefined, "None: rows are cases"], ...toOptions(overview.source_columns)]}
          onChange={(recording) => applyChanges({ recording })}
        />
      </div>
    </Disclosure>
  );
}
