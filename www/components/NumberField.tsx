import type { JSX } from "preact";
import type { ValueBinding } from "./value-binding";

/** The largest value of Rust's `u32`. The range of each setting is validated in Rust. */
const MAX_VALUE = 2 ** 32 - 1;

interface NumberFieldProps extends ValueBinding<number> {
  label: string;
  /** Shown while `value` is undefined; usually the setting's default. */
  placeholder?: number | string;
  /** Whether non-integer values are valid. */
  allowFraction?: boolean;
}

/** An input for a non-negative number. Calls `onChange` with undefined when cleared, and not at all for invalid input. */
export function NumberField({ label, placeholder, allowFraction, value, onChange }: NumberFieldProps): JSX.Element {
  const handleChange = (input: HTMLInputElement): void => {
    if (!input.reportValidity()) return;
    onChange(input.value === "" ? undefined : input.valueAsNumber);
  };
  // The input is uncontrolled, so a render keeps partly typed text. `key` recreates it when `value` changes.
  return (
    <label class="field">
      <span>{label}</span>
      <input
        key={value}
        type="number"
        min={0}
        max={MAX_VALUE}
        step={allowFraction ? "any" : 1}
        placeholder={String(placeholder ?? "automatic")}
        defaultValue={value ?? ""}
        onChange={(event) => handleChange(event.currentTarget)}
      />
    </label>
  );
}
