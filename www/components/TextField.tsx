import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { ValueBinding } from "./value-binding";

interface TextFieldProps extends ValueBinding<string> {
  label: string;
  isMultiline?: boolean;
}

/** A text input. Calls `onChange` on every edit, with undefined for an empty text. */
export function TextField({ label, isMultiline, value, onChange }: TextFieldProps): JSX.Element {
  const draft = useSignal<string | undefined>(undefined);
  // While the input has focus it shows what was typed, since `value` may be normalized or arrive late.
  const inputProps = {
    value: draft.value ?? value ?? "",
    onInput({ currentTarget }: { currentTarget: { value: string } }): void {
      draft.value = currentTarget.value;
      onChange(currentTarget.value || undefined);
    },
    onBlur(): void {
      draft.value = undefined;
    },
  };
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: either branch is a control
    <label class="field">
      <span>{label}</span>
      {isMultiline ? <textarea {...inputProps} /> : <input {...inputProps} />}
    </label>
  );
}
