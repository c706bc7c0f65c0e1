import type { JSX } from "preact";
import { Button } from "../../components/Button";
import { RadioGroup } from "../../components/RadioGroup";
import { navigateToFragment } from "../../state/url-sync";
import { deleteEntries, sessionEntries } from "../../storage/saved-sessions";
import { selectedStorageArea, selectStorageArea } from "../../storage/storage-area";
import { formatInteger } from "../../utils/format";

function deleteAllEntries(): void {
  if (confirm("Erase all saved work? This cannot be undone.")) void deleteEntries(sessionEntries.value);
}

/** The storage area setting, and the saved sessions with buttons to open and delete them. */
export function SavedSessionList({ close }: { close(): void }): JSX.Element {
  const openSession = (fragment: string): void => {
    close();
    navigateToFragment(fragment);
  };
  return (
    <div class="saved-sessions">
      <RadioGroup
        label="Keep my work"
        value={selectedStorageArea.value ?? "tab"}
        options={[
          ["tab", "In this tab"],
          ["computer", "On this computer"],
        ]}
        onChange={(storageArea = "tab") => selectStorageArea(storageArea)}
      />
      {sessionEntries.value.length === 0 && (
        <p class="note">Nothing is kept. Your own tables, painted points and row decisions would be listed here.</p>
      )}
      <ul>
        {sessionEntries.value.map((entry) => (
          <li key={entry.storageArea + entry.key}>
            <Button onClick={() => openSession(entry.fragment)}>
              <strong>{entry.name}</strong>
              <small>
                {new Date(entry.saved).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })} ·{" "}
                {entry.decisions > 0 && `${formatInteger(entry.decisions)} decided · `}
                {entry.storageArea === "tab" ? "in this tab" : "on this computer"}
              </small>
            </Button>
            <Button variant="link" onClick={() => deleteEntries([entry])}>
              Erase<span class="visually-hidden"> {entry.name}</span>
            </Button>
          </li>
        ))}
      </ul>
      {sessionEntries.value.length > 0 && <Button onClick={deleteAllEntries}>Erase all</Button>}
    </div>
  );
}
