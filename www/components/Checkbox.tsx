import type { JSX } from "preact";

interface CheckboxProps {
  label: string;
  value: boolean | undefined;
  onChange(isChecked: boolean): void;
}

export function Checkbox({ label, value, onChange }: CheckboxProps): JSX.Element {
  return (
    <label class="checkbox">
      <input type="checkbox" checked={value} onChange={(event) => onChange(event.currentTarget.checked)} />
      {label}
    </label>
  );
}
