import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { Button } from "../../components/Button";
import { NumberField } from "../../components/NumberField";
import { isComplete, runAllPhases } from "../../state/scheduler";
import { setSeed } from "../../state/settings-actions";
import { fingerprint, resolvedSettings, settings, settingsWithoutThreshold } from "../../state/signals";
import { generateSeed } from "../../wasm/ui";

/** The seed input, and a button that reruns all phases and reports whether the fingerprint is reproduced. */
export function SeedControls(): JSX.Element {
  const stateBeforeReplay = useSignal<{ fingerprint?: string; settings: unknown } | undefined>(undefined);
  const replayExperiment = (): void => {
    stateBeforeReplay.value = {
      fingerprint: isComplete.value ? fingerprint.value : undefined,
      settings: settings.value,
    };
    runAllPhases();
  };
  const isReplayComplete = isComplete.value && stateBeforeReplay.value?.settings === settings.value;
  const expectedFingerprint = isReplayComplete ? stateBeforeReplay.value?.fingerprint : undefined;
  return (
    <>
      <NumberField
        label="Seed"
        placeholder={resolvedSettings.value.seed}
        value={settingsWithoutThreshold.value.seed}
        onChange={setSeed}
      />
      <Button onClick={replayExperiment}>Replay</Button>
      <Button onClick={() => setSeed(generateSeed())}>New seed</Button>
      <small role="status">
        {expectedFingerprint &&
          (expectedFingerprint === fingerprint.value ? "Replayed, with the very same results." : "The results differ.")}
      </small>
    </>
  );
}
