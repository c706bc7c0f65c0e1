import type { JSX } from "preact";

interface FileButtonProps {
  label: string;
  onSelect(file: File): void;
}

/** A button that opens the browser's file picker. */
export function FileButton({ label, onSelect }: FileButtonProps): JSX.Element {
  const handleChange = (input: HTMLInputElement): void => {
    const file = input.files?.[0];
    if (file) onSelect(file);
    // Without this reset, selecting the same path again, after editing the file, would fire no change event.
    input.value = "";
  };
  return (
    <label class="button">
      {label}
      <input type="file" class="visually-hidden" onChange={(event) => handleChange(event.currentTarget)} />
    </label>
  );
}
