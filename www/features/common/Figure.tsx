import type { Signal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { Button } from "../../components/Button";
import { currentTable } from "../../state/signals";
import { joinCssClasses } from "../../utils/css";
import type { FigureSpec } from "../../wasm/ui";
import { downloadFile } from "./download-file";
import { type FigureCanvas, useFigureCanvas } from "./use-figure-canvas";
import { type Point, useFigureInput } from "./use-figure-input";

interface FigureProps {
  figure: FigureSpec;
  /** If undefined, the figure is small, has no caption, and supports tooltips but no selection. */
  title?: string;
  /** Rendered in the caption, after `title`. */
  children?: ComponentChildren;
  /** An additional signal whose changes redraw the figure. */
  redrawSignal?: Signal<unknown>;
  /** If defined, clicks and drags call it with data coordinates instead of selecting rows. */
  onPaint?(position: Point): void;
}

/** A canvas that the WASM module draws on, with tooltips and selection by pointer and keyboard. */
export function Figure({ figure, title, children, redrawSignal, onPaint }: FigureProps): JSX.Element {
  const figureCanvas = useFigureCanvas(figure, redrawSignal);
  const { cursor, drag, handlers } = useFigureInput(figureCanvas, Boolean(title), onPaint);
  const { canvasRef, altText, isStale } = figureCanvas;
  const [x, y] = cursor?.position ?? [0, 0];
  const cursorStyle = { left: `${x}px`, top: `${y}px` };
  // Reading `clientWidth` forces a layout, so it is read only while there is a tooltip.
  const isTooltipFlipped = Boolean(cursor?.tooltip) && x >= (canvasRef.current?.clientWidth ?? 0) / 2;
  return (
    <figure class={joinCssClasses(!title && "small", onPaint && "paintable")}>
      {title && (
        <figcaption>
          <span>{title}</span>
          {children}
          {altText.value && <DownloadButtons title={title} figureCanvas={figureCanvas} />}
        </figcaption>
      )}
      <div class={joinCssClasses("plot", altText.value ? isStale.value && "stale" : "empty")}>
        <canvas
          ref={canvasRef}
          role="img"
          aria-label={altText.value ?? "No result yet"}
          aria-describedby={title && "figure-shortcuts"}
          tabIndex={title && altText.value ? 0 : undefined}
          class={cursor?.isOverThreshold ? "over-threshold" : ""}
          {...handlers}
        />
        {cursor && drag && !drag.movesThreshold && !onPaint && (
          <div class="selection-box" style={getBoxStyle(drag.start, cursor.position)} />
        )}
        {cursor?.isKeyboard && <div class="crosshair" style={cursorStyle} />}
        <div aria-live={cursor?.isKeyboard ? "polite" : "off"}>
          {cursor?.tooltip && (
            <div class={isTooltipFlipped ? "tooltip flipped" : "tooltip"} style={cursorStyle}>
              {cursor.tooltip}
            </div>
          )}
        </div>
      </div>
    </figure>
  );
}

function DownloadButtons({ title, figureCanvas }: { title: string; figureCanvas: FigureCanvas }): JSX.Element {
  const slug = title.toLowerCase().replace(/\W+/g, "-");
  const downloadPng = (): void => {
    figureCanvas.canvasRef.current?.toBlob((png) => {
      if (png) downloadFile(`${slug}.png`, png);
    });
  };
  const downloadSvg = (): void => {
    const { figure, width } = figureCanvas.getRequest();
    const svg = currentTable.value?.scene.renderSvg(figure, width);
    downloadFile(`${slug}.svg`, svg ?? "");
  };
  return (
    <span class="download-buttons">
      <Button variant="link" onClick={downloadPng}>
        <span class="visually-hidden">Save {title} as </span>PNG
      </Button>
      <Button variant="link" onClick={downloadSvg}>
        <span class="visually-hidden">Save {title} as </span>SVG
      </Button>
    </span>
  );
}

/** Returns the position and size of the rectangle that has the two points as opposite corners. */
function getBoxStyle([startX, startY]: Point, [endX, endY]: Point): Record<string, string> {
  return {
    left: `${Math.min(startX, endX)}px`,
    top: `${Math.min(startY, endY)}px`,
    width: `${Math.abs(endX - startX)}px`,
    height: `${Math.abs(endY - startY)}px`,
  };
}
