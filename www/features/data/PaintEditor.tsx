import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Button } from "../../components/Button";
import { ClassLabel } from "../../components/ClassLabel";
import { RadioGroup } from "../../components/RadioGroup";
import { updateGeneratorSettings } from "../../state/settings-actions";
import { hasIncompletePainting, report, settingsWithoutThreshold } from "../../state/signals";
import { duplicateHistoryEntry } from "../../state/url-sync";
import { applyBrush, parsePainting } from "../../wasm/ui";
import { Figure } from "../common/Figure";
import { useDraft } from "./use-draft";

/** One figure each for the filter, map and rules results of the painted points. */
function ResultPreviews(): JSX.Element {
  return (
    <div class="result-previews">
      <Figure figure={{ kind: "scatter", kept: true }} title="Filtered" />
      <Figure figure={{ kind: "map", kept: true, view: "classes" }} title="Mapped" />
      <Figure figure={{ kind: "regions", rule: undefined }} title="As rules" />
    </div>
  );
}

/** Training requires at least this many classes. */
const MIN_CLASS_COUNT = 2;

/** Regenerates the table from the encoded `points`, unless they have too few classes. */
function commitPoints(points: string): void {
  if (parsePainting(points).classCount >= MIN_CLASS_COUNT) updateGeneratorSettings({ points });
}

/** The paint canvas beside the results for its points. */
export function PaintEditor(): JSX.Element {
  return (
    <div class="two-column">
      <PaintCanvas />
      <div class={hasIncompletePainting.value ? "stale" : ""}>
        <ResultPreviews />
      </div>
    </div>
  );
}

/** The canvas on which the user paints the points of a two-feature table, with its brushes. */
export function PaintCanvas(): JSX.Element {
  /** The class index of the brush; undefined for the eraser. */
  const selectedBrush = useSignal<number | undefined>(0);
  const committedPoints = parsePainting(settingsWithoutThreshold.value.make?.points).points;
  const [points, setPoints] = useDraft(committedPoints, commitPoints);
  const { brushNames, classCount } = parsePainting(points);
  const hasTooFewClasses = classCount < MIN_CLASS_COUNT;
  const brushIndex =
    selectedBrush.value === undefined ? undefined : Math.min(selectedBrush.value, brushNames.length - 1);
  // Several paint events can occur between two renders, and each must extend the result of the previous one.
  const latestPointsRef = useRef(points);
  latestPointsRef.current = points;
  const handlePaint = (position: [number, number]): void => {
    latestPointsRef.current = applyBrush(latestPointsRef.current, ...position, brushIndex);
    setPoints(latestPointsRef.current);
  };
  useEffect(() => {
    hasIncompletePainting.value = hasTooFewClasses;
    return () => {
      hasIncompletePainting.value = false;
    };
  }, [hasTooFewClasses]);
  const clearPoints = (): void => {
    duplicateHistoryEntry();
    setPoints("");
  };
  return (
    <div>
      {" "}
      <Figure figure={{ kind: "paint-canvas", points }} title="Paint here" onPaint={handlePaint} />
      <div class="controls">
        <RadioGroup
          label="Brush"
          value={brushIndex}
          options={[
            ...brushNames.map((_, index): [number, JSX.Element] => [
              index,
              <ClassLabel key={index} classIndex={index} classNames={brushNames} />,
            ]),
            [undefined, "Eraser"],
          ]}
          onChange={(index) => {
            selectedBrush.value = index;
          }}
        />
        <Button onClick={clearPoints}>Clear</Button>
      </div>
      <p class={hasTooFewClasses ? "warning" : "note"} role="status">
        {hasTooFewClasses ? "Paint two classes, and the results will follow." : report.value?.rules?.sentence}
      </p>
    </div>
  );
}
