import type { JSX } from "preact";
import { isEngineLoading } from "../../state/engine-client";
import { phaseProgress, runningPhase } from "../../state/signals";
import type { Phase } from "../../wasm/ui";

/** A progress bar, rendered only while `phase` is running. */
export function PhaseProgress({ phase, label }: { phase: Phase; label: string }): JSX.Element | null {
  // A link or a project can wait for the engine before the "open" phase starts.
  if (phase === "open" && isEngineLoading.value) return <progress key="indeterminate" aria-label="Loading Siftmap" />;
  if (runningPhase.value !== phase) return null;
  const progress = phaseProgress.value;
  // A `<progress>` is indeterminate only without a `value` attribute, so each state has its own element.
  if (progress === undefined) return <progress key="indeterminate" aria-label={label} />;
  return <progress key="determinate" aria-label={label} value={progress} />;
}
