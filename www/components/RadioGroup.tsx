import type { ComponentChildren, JSX } from "preact";
import { useId } from "preact/hooks";
import type { ValueBinding } from "./value-binding";

interface RadioGroupProps<T> extends ValueBinding<T> {
  label: string;
  /** Option values are compared with `value` by `===`. */
  options: [value: T | undefined, label: ComponentChildren][];
}

/** Radio buttons styled as a segmented control. */
export function RadioGroup<const T>({ label, options, value, onChange }: RadioGroupProps<T>): JSX.Element {
  const groupName = useId();
  return (
    <fieldset class="field">
      <legend>{label}</legend>
      <div class="segmented-control">
        {options.map(([optionValue, optionLabel]) => (
          <label key={String(optionValue)}>
            <input
              type="radio"
              name={groupName}
              checked={optionValue === value}
              onChange={() => onChange(optionValue)}
            />
            <span>{optionLabel}</span>
          </label>
        ))}
      </div>
    </fieldset>
  );
}
