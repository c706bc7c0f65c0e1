import type { JSX } from "preact";

interface ReadOnlyFieldProps {
  label: string;
  value: string;
}

/** A read-only text input that selects its contents on focus, for copying. */
export function ReadOnlyField({ label, value }: ReadOnlyFieldProps): JSX.Element {
  return (
    <label class="field">
      <span>{label}</span>
      <input readOnly value={value} onFocus={(event) => event.currentTarget.select()} />
    </label>
  );
}
