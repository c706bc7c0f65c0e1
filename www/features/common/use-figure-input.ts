import { useSignal } from "@preact/signals";
import { syncSelection } from "../../state/selection";
import { updateSettings } from "../../state/settings-actions";
import { currentTable, isControlVisible } from "../../state/signals";
import { clamp } from "../../utils/math";
import type { HitTestResult } from "../../wasm/ui";
import { type FigureCanvas, getZoom } from "./use-figure-canvas";

export type Point = [x: number, y: number];

const ARROW_KEY_DIRECTIONS: Record<string, Point> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
/** Distance that one arrow key press moves the cursor. */
const KEYBOARD_STEP_PX = 8;
/** Distance that the pointer must move between two `onPaint` calls of one drag. */
const BRUSH_SPACING_PX = 9;

interface Cursor {
  /** In CSS pixels, relative to the canvas. */
  position: Point;
  tooltip?: string;
  isKeyboard: boolean;
  isOverThreshold: boolean;
}

interface Drag {
  /** In CSS pixels, relative to the canvas. */
  start: Point;
  /** Whether the drag moves the threshold, instead of selecting or painting. */
  movesThreshold: boolean;
}

interface FigureInput {
  cursor: Cursor | undefined;
  drag: Drag | undefined;
  /** Event handler props for the canvas. */
  handlers: {
    onPointerDown(event: PointerEvent): void;
    onPointerMove(event: PointerEvent): void;
    onPointerUp(event: PointerEvent): void;
    onPointerLeave(): void;
    onPointerCancel(): void;
    onKeyDown(event: KeyboardEvent): void;
    onBlur(): void;
  };
}

function toFigureCoordinates([x, y]: Point): Point {
  return [x / getZoom(), y / getZoom()];
}

function getPointerPosition(event: PointerEvent): Point {
  return [event.offsetX, event.offsetY];
}

function getDistance(a: Point, b: Point): number {
  return Math.hypot(a[0] - b[0], a[1] - b[1]);
}

/** Handles pointer and keyboard input on a figure. If `isDraggable` is false, the pointer only shows tooltips. */
export function useFigureInput(
  { canvasRef, getRequest }: FigureCanvas,
  isDraggable: boolean,
  onPaint?: (position: Point) => void,
): FigureInput {
  const cursor = useSignal<Cursor | undefined>(undefined);
  const drag = useSignal<Drag | undefined>(undefined);
  const scene = currentTable.value?.scene;

  /** Returns the tooltip and the threshold at `position`. Unless `movesThreshold`, only its handle has a threshold. */
  const hitTestFigure = (position: Point, movesThreshold: boolean): Partial<HitTestResult> => {
    const hit = scene?.hitTestFigure(getRequest(), ...toFigureCoordinates(position), movesThreshold);
    return { tooltip: hit?.tooltip, threshold: isControlVisible("threshold") ? hit?.threshold : undefined };
  };

  /** Ends the drag at `end` and applies its selection. Without a drag, selects at the single point `end`. */
  const commitSelection = (end: Point): void => {
    const start = drag.value?.start ?? end;
    const hit = drag.value?.movesThreshold
      ? undefined
      : scene?.pickRegion(getRequest(), ...toFigureCoordinates(start), ...toFigureCoordinates(end));
    drag.value = undefined;
    if (hit?.kind === "rows") syncSelection();
    if (hit?.kind === "position") onPaint?.(hit.value);
    if (hit?.kind === "nodes" && isControlVisible("shapes"))
      updateSettings("rules", { nodes: hit.value, "target-accuracy": undefined });
    if (hit?.kind === "prototypes" && isControlVisible("prototypes"))
      updateSettings("filter", { prototypes: hit.value });
  };

  const moveCursor = (position: Point, device: "pointer" | "keyboard"): void => {
    const movesThreshold = drag.value?.movesThreshold ?? false;
    const isSelecting = drag.value !== undefined && !movesThreshold;
    const { tooltip, threshold } = isSelecting ? {} : hitTestFigure(position, movesThreshold);
    if (movesThreshold) updateSettings("filter", { threshold });
    if (onPaint && drag.value && getDistance(position, drag.value.start) > BRUSH_SPACING_PX) {
      commitSelection(position);
      drag.value = { start: position, movesThreshold: false };
    }
    cursor.value = { position, tooltip, isKeyboard: device === "keyboard", isOverThreshold: threshold !== undefined };
  };

  const resetInput = (): void => {
    cursor.value = undefined;
    drag.value = undefined;
  };

  const handlePointerDown = (event: PointerEvent): void => {
    const isPrimaryButton = event.button === 0;
    if (!isDraggable || !isPrimaryButton) return;
    const start = getPointerPosition(event);
    canvasRef.current?.setPointerCapture(event.pointerId);
    drag.value = { start, movesThreshold: hitTestFigure(start, false).threshold !== undefined };
  };

  const handleKeyDown = (event: KeyboardEvent): void => {
    const direction = ARROW_KEY_DIRECTIONS[event.key];
    if (!direction && event.key !== "Enter") return;
    event.preventDefault();
    const width = canvasRef.current?.clientWidth ?? 0;
    const height = canvasRef.current?.clientHeight ?? 0;
    const initialPosition: Point = [width / 2, height / 3];
    const position = cursor.value?.position ?? initialPosition;
    if (!direction) {
      commitSelection(position);
      return;
    }
    if (event.shiftKey) drag.value ??= { start: position, movesThreshold: false };
    else drag.value = undefined;
    const x = clamp(position[0] + KEYBOARD_STEP_PX * direction[0], 0, width);
    const y = clamp(position[1] + KEYBOARD_STEP_PX * direction[1], 0, height);
    moveCursor([x, y], "keyboard");
  };

  return {
    cursor: cursor.value,
    drag: drag.value,
    handlers: {
      onPointerDown: handlePointerDown,
      onPointerMove: (event) => moveCursor(getPointerPosition(event), "pointer"),
      onPointerUp(event) {
        if (drag.value) commitSelection(getPointerPosition(event));
      },
      onPointerLeave: resetInput,
      onPointerCancel: resetInput,
      onKeyDown: handleKeyDown,
      onBlur() {
        if (cursor.value?.isKeyboard) resetInput();
      },
    },
  };
}
