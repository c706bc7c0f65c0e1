import type { JSX } from "preact";
import { getClassMarker } from "../wasm/ui";

interface ClassLabelProps {
  classIndex: number;
  /** The names of all classes, indexed by `classIndex`. */
  classNames: string[];
}

/** A class name, preceded by the marker that represents the class in figures. */
export function ClassLabel({ classIndex, classNames }: ClassLabelProps): JSX.Element {
  const name = classNames[classIndex];
  const marker = getClassMarker(classIndex);
  return (
    <span class="class-label" title={name}>
      <svg viewBox="0 0 12 12" aria-hidden="true">
        <polygon points={marker.points} fill={marker.color} />
      </svg>
      <span>{name}</span>
    </span>
  );
}
