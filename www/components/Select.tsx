import type { JSX } from "preact";
import { useId } from "preact/hooks";
import { isJsonEqual } from "../utils/json";
import type { ValueBinding } from "./value-binding";

type SelectOption<T> = [value: T | undefined, label: string];

interface SelectProps<T> extends ValueBinding<T> {
  label: string;
  /** Option values may be any JSON value; they are compared with `value` by `isJsonEqual`. */
  options: SelectOption<T>[];
  /** Hides `label` visually, but not from screen readers. */
  hideLabel?: boolean;
}

/** Returns one option for each of `names`, with the name as both value and label. */
export function toOptions(names: string[]): SelectOption<string>[] {
  return names.map((name) => [name, name]);
}

export function Select<const T>({ label, options, hideLabel, value, onChange }: SelectProps<T>): JSX.Element {
  const selectId = useId();
  const selectedIndex = options.findIndex(([optionValue]) => isJsonEqual(optionValue, value));
  const handleChange = (select: HTMLSelectElement): void => {
    const option = options[Number(select.value)];
    // `onChange` may reject the option. If it accepts it, the next render selects it.
    select.value = String(selectedIndex);
    onChange(option?.[0]);
  };
  return (
    <div class="field">
      <label for={selectId} class={hideLabel ? "visually-hidden" : ""}>
        {label}
      </label>
      <select
        id={selectId}
        // A number never equals the DOM's string, so Preact would assign `value` on every render. Each assignment makes
        // Chromium's autofill scan all fields of the page.
        value={String(selectedIndex)}
        onChange={(event) => handleChange(event.currentTarget)}
      >
        {options.map(([, optionLabel], index) => (
          <option key={optionLabel} value={index}>
            {optionLabel}
          </option>
        ))}
      </select>
    </div>
  );
}
