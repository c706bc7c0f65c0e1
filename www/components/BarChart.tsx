import type { JSX } from "preact";

interface BarChartProps {
  /** The fraction of the reference rows in each bar. */
  reference: number[];
  /** The fraction of the selected rows in each bar, drawn beside `reference`. */
  selected?: number[];
  getColor?(barIndex: number): string;
  onSelect?(barIndex: number): void;
}

/** A small histogram without axes. It repeats what the text beside it says, so screen readers skip it. */
export function BarChart({ reference, selected, getColor, onSelect }: BarChartProps): JSX.Element {
  const maxFraction = Math.max(...reference, ...(selected ?? []), Number.EPSILON);
  const formatHeight = (fraction = 0): string => `${Math.ceil((100 * fraction) / maxFraction)}%`;
  return (
    <div class={onSelect ? "histogram selectable" : "histogram"} aria-hidden="true">
      {reference.map((fraction, index) => (
        <span key={index} onPointerUp={() => onSelect?.(index)}>
          <i style={{ height: formatHeight(fraction), background: selected ? undefined : getColor?.(index) }} />
          {selected && <i class="selected" style={{ height: formatHeight(selected[index]) }} />}
        </span>
      ))}
    </div>
  );
}
