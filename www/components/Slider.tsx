import type { JSX } from "preact";

interface SliderProps {
  label: string;
  min: number;
  max: number;
  step: number;
  value: number;
  /** Called on every `input` event, so repeatedly during a drag. */
  onChange(value: number): void;
}

export function Slider({ label, min, max, step, value, onChange }: SliderProps): JSX.Element {
  return (
    <label class="field slider">
      <span>{label}</span>
      <input
        type="range"
        min={min}
        max={max}
        step={step}
        value={value}
        onInput={(event) => onChange(event.currentTarget.valueAsNumber)}
      />
    </label>
  );
}
