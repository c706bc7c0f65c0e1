import type { JSX } from "preact";
import { Button } from "../../components/Button";
import { hasPrivateData } from "../../state/autosave";
import { storageError } from "../../storage/saved-sessions";
import { selectedStorageArea, selectStorageArea } from "../../storage/storage-area";

/** Shows `storageError`, and prompts for a storage area if there is private data and none is selected. */
export function StorageConsentBanner(): JSX.Element {
  return (
    <>
      <div role="status">{storageError.value && <p class="banner warning">{storageError.value}</p>}</div>
      {hasPrivateData.value && !selectedStorageArea.value && (
        <div class="banner with-actions">
          <p>Keep your table and decisions after this tab closes? On a shared computer, keep them only in this tab.</p>
          <Button onClick={() => selectStorageArea("computer")}>Keep on this computer</Button>
          <Button onClick={() => selectStorageArea("tab")}>Only in this tab</Button>
        </div>
      )}
    </>
  );
}
