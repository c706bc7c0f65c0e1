import type { JSX } from "preact";
import { modelDraft, runningPhase } from "../../state/signals";

/** The network that is being grown. Renders nothing at other times. */
export function NetworkDraft(): JSX.Element | null {
  if (runningPhase.value !== "rules" || modelDraft.value === undefined) return null;
  return (
    <div class="network-draft">
      <p class="note">Growing the network. These rules are a draft.</p>
      <pre>{modelDraft.value}</pre>
    </div>
  );
}
