import { effect, type Signal, useSignal } from "@preact/signals";
import type { RefObject } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { isDarkMode } from "../../state/color-scheme";
import {
  currentTable,
  displaySettings,
  figureRevision,
  runningPhase,
  settings,
  settingsWithoutThreshold,
} from "../../state/signals";
import type { FigureRequest, FigureSpec } from "../../wasm/ui";
import { cancelRender, type RenderTask, requestRender } from "./render-scheduler";

/** Below this `devicePixelRatio`, figures are supersampled, because plotters has only integer coordinates. */
const MIN_NATIVE_PIXEL_RATIO = 1.5;
const SUPERSAMPLING_FACTOR = 2;
/** In projector mode, a figure is laid out at its width divided by this factor, then scaled up. */
const PROJECTOR_ZOOM = 1.4;

export interface FigureCanvas {
  canvasRef: RefObject<HTMLCanvasElement | null>;
  /** The description of the canvas contents; undefined if the canvas is empty. */
  altText: Signal<string | undefined>;
  /** Whether the last render had no data, which leaves the previous image on the canvas. */
  isStale: Signal<boolean>;
  /** Returns the figure with its current width and color scheme. */
  getRequest(): FigureRequest;
}

/** Returns the number of CSS pixels per unit of figure coordinates. */
export function getZoom(): number {
  return displaySettings.peek().projector ? PROJECTOR_ZOOM : 1;
}

/** Returns the number of canvas pixels per CSS pixel. */
function getPixelRatio(): number {
  return devicePixelRatio < MIN_NATIVE_PIXEL_RATIO ? SUPERSAMPLING_FACTOR * devicePixelRatio : devicePixelRatio;
}

function dependsOnThreshold(figure: FigureSpec): boolean {
  if (figure.kind === "scatter") return figure.kept;
  return figure.kind === "weights" || figure.kind === "doubtful-rows" || figure.kind === "training-weights";
}

/** Renders `figure` to a canvas whenever its data, its width, the color scheme or `redrawSignal` changes. */
export function useFigureCanvas(figure: FigureSpec, redrawSignal?: Signal<unknown>): FigureCanvas {
  const canvasRef = useRef<HTMLCanvasElement>(null);
  const altText = useSignal<string | undefined>(undefined);
  const isStale = useSignal(false);
  const getRequest = (): FigureRequest => ({
    figure,
    width: (canvasRef.current?.parentElement?.clientWidth ?? 0) / getZoom(),
    isDark: isDarkMode.peek(),
  });

  useEffect(() => {
    const canvas = canvasRef.current;
    if (!canvas?.parentElement) return;
    let renderedWidth = 0;
    const task: RenderTask = {
      isVisible: false,
      isDragTarget: () => canvas.matches(":active"),
      render() {
        const request = getRequest();
        renderedWidth = request.width;
        if (renderedWidth === 0) return;
        const nextAltText = currentTable.peek()?.scene.drawFigure(canvas, request, getPixelRatio() * getZoom());
        // While a running phase recomputes the data, the previous image stays, which prevents a layout shift.
        const keepsPreviousImage = nextAltText === undefined && runningPhase.peek() && !redrawSignal;
        if (!keepsPreviousImage) altText.value = nextAltText;
        isStale.value = nextAltText === undefined;
      },
    };
    const resizeObserver = new ResizeObserver(() => {
      if (getRequest().width !== renderedWidth) requestRender(task);
    });
    const visibilityObserver = new IntersectionObserver((entries) => {
      task.isVisible = entries.at(-1)?.isIntersecting ?? true;
    });
    resizeObserver.observe(canvas.parentElement);
    visibilityObserver.observe(canvas.parentElement);
    const figureSettings = dependsOnThreshold(figure) ? settings : settingsWithoutThreshold;
    const disposeEffect = effect(() => {
      // Reading the values subscribes the effect to the signals.
      void [figureRevision.value, isDarkMode.value, redrawSignal?.value, figureSettings.value];
      requestRender(task);
    });
    return () => {
      disposeEffect();
      resizeObserver.disconnect();
      visibilityObserver.disconnect();
      cancelRender(task);
    };
  }, [JSON.stringify(figure)]);

  return { canvasRef, altText, isStale, getRequest };
}
