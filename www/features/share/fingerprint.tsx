// The fingerprint of the results, and its comparison with the one in the opened link.

import type { JSX } from "preact";
import { isComplete } from "../../state/scheduler";
import { errorMessages, fingerprint, pendingLink, sourceLink } from "../../state/signals";
import { describeFingerprintMatch } from "../../wasm/ui";

/** Returns `fingerprint` if all results are up to date, otherwise undefined. */
function getFinalFingerprint(): string | undefined {
  return isComplete.value ? fingerprint.value : undefined;
}

export function FingerprintNote(): JSX.Element | null {
  const finalFingerprint = getFinalFingerprint();
  if (!finalFingerprint) return null;
  return (
    <p data-fingerprint={finalFingerprint}>
      Fingerprint <code>{finalFingerprint}</code>: the same table, settings and seed give the same one on any computer.
    </p>
  );
}

export function FingerprintBanner(): JSX.Element {
  const link = sourceLink.value;
  const finalFingerprint = getFinalFingerprint();
  // After an error from opening, the results are not those of the link in the address bar.
  const comparisonMessage =
    !errorMessages.value.open &&
    !pendingLink.value &&
    link &&
    finalFingerprint &&
    describeFingerprintMatch(link, finalFingerprint);
  return <div role="status">{comparisonMessage && <p class="banner">{comparisonMessage}</p>}</div>;
}
