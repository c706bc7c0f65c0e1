import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { Button } from "../../components/Button";
import { Checkbox } from "../../components/Checkbox";
import { setColumnRoles } from "../../state/settings-actions";
import { formatInteger } from "../../utils/format";
import type { ColumnOverview, Role } from "../../wasm/ui";

const ROLE_ACTIONS: [Role, string][] = [
  ["ignored", "Ignore"],
  ["number", "Read as numbers"],
  ["category", "Read as categories"],
];

/** A searchable list of columns, with buttons that give the checked ones a role. */
export function ColumnRoleForm({ columns, close }: { columns: ColumnOverview[]; close(): void }): JSX.Element {
  const searchText = useSignal("");
  const checkedNames = useSignal(new Set<string>());
  const listedColumns = columns.filter(
    ({ name, role }) => role !== "label" && name.toLowerCase().includes(searchText.value.toLowerCase()),
  );
  const listedNames = listedColumns.map(({ name }) => name);
  const setChecked = (names: string[], isChecked?: boolean): void => {
    const nextNames = new Set(checkedNames.value);
    for (const name of names) {
      if (isChecked) nextNames.add(name);
      else nextNames.delete(name);
    }
    checkedNames.value = nextNames;
  };
  const applyRole = (role: Role): void => {
    setColumnRoles([...checkedNames.value], role);
    close();
  };
  return (
    <div class="column-role-form">
      <input
        type="search"
        aria-label="Search the columns"
        placeholder="Search"
        onInput={(event) => {
          searchText.value = event.currentTarget.value;
        }}
      />
      <Checkbox
        label={`All ${formatInteger(listedNames.length)} listed`}
        value={listedNames.every((name) => checkedNames.value.has(name))}
        onChange={(isChecked) => setChecked(listedNames, isChecked)}
      />
      <div class="column-list">
        {listedColumns.map(({ name, role }) => (
          <Checkbox
            key={name}
            label={`${name} (${role})`}
            value={checkedNames.value.has(name)}
            onChange={(isChecked) => setChecked([name], isChecked)}
          />
        ))}
      </div>
      <div class="controls">
        {ROLE_ACTIONS.map(([role, label]) => (
          <Button key={role} disabled={checkedNames.value.size === 0} onClick={() => applyRole(role)}>
            {label}
          </Button>
        ))}
        <small>{formatInteger(checkedNames.value.size)} checked</small>
      </div>
    </div>
  );
}
