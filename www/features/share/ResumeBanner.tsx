import type { JSX } from "preact";
import { Button } from "../../components/Button";
import { resumableSession } from "../../state/autosave";
import { navigateToFragment } from "../../state/url-sync";
import { formatInteger } from "../../utils/format";

/** Offers to resume the saved review of the current table. */
export function ResumeBanner(): JSX.Element | null {
  const session = resumableSession.value;
  if (!session) return null;
  return (
    <div class="banner with-actions">
      <p>You have a saved review of this table ({formatInteger(session.decisions)} decided).</p>
      <Button variant="primary" onClick={() => navigateToFragment(session.fragment)}>
        Resume
      </Button>
    </div>
  );
}
