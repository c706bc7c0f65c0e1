// Snapshots of a section's result, for comparison with later results.

import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { Button } from "../../components/Button";
import { currentTable } from "../../state/signals";
import { getCurrentLink } from "../../state/url-sync";
import { encodeLink, type Phase } from "../../wasm/ui";

/** An encoded link starts with this many parameters that are not settings: the version and the table. */
const LINK_HEADER_PARAM_COUNT = 2;
/** A `key=value` parameter of this length or more, such as a list of row overrides, is omitted from the caption. */
const PARAM_LENGTH_LIMIT = 60;

import { flushRenders } from "./render-scheduler";

interface FigureSnapshot {
  title: string;
  altText: string;
  dataUrl: string;
}

interface ResultSnapshot {
  /** The table's name and the non-default settings. */
  caption: string;
  summary: string;
  notes: string[];
  figures: FigureSnapshot[];
}

const snapshots = signal<Partial<Record<Phase, ResultSnapshot>>>({});

function setSnapshot(phase: Phase, snapshot: ResultSnapshot | undefined): void {
  snapshots.value = { ...snapshots.value, [phase]: snapshot };
}

/** Returns each non-default setting as "key: value", spelled as in links but without the group prefix. */
function formatChangedSettings(): string[] {
  const link = getCurrentLink();
  if (!link) return [];
  const fragment = encodeLink(link.table, { ...link.settings, page: {} });
  return fragment
    .split("&")
    .slice(LINK_HEADER_PARAM_COUNT)
    .filter((param) => param.length < PARAM_LENGTH_LIMIT)
    .map((param) => decodeURIComponent(param.replace(/^\w+\./, "").replace("=", ": ")));
}

/** Copies the full-size, non-empty figures of the section of `phase`. Their pixels exist only in the canvases. */
function captureFigures(phase: Phase): FigureSnapshot[] {
  const selector = `[data-phase=${phase}] > .results figure:not(.small):has(.plot:not(.empty))`;
  return Array.from(document.querySelectorAll(selector), (figure) => {
    const canvas = figure.querySelector("canvas");
    return {
      title: figure.querySelector("figcaption span")?.textContent ?? "",
      altText: canvas?.ariaLabel ?? "",
      dataUrl: canvas?.toDataURL() ?? "",
    };
  });
}

interface PinButtonProps {
  phase: Phase;
  summary: string;
  /** Returns the lines to show below `summary`. Called on click. */
  getNotes?(): string[];
}

export function PinButton({ phase, summary, getNotes }: PinButtonProps): JSX.Element {
  const pinResult = async (): Promise<void> => {
    flushRenders();
    // The figures' text alternatives reach the DOM with the next render.
    await new Promise(requestAnimationFrame);
    const caption = [currentTable.value?.source.name, ...formatChangedSettings()].join(" · ");
    setSnapshot(phase, { caption, summary, notes: getNotes?.() ?? [], figures: captureFigures(phase) });
  };
  return (
    <Button variant="link header-action" onClick={pinResult}>
      Pin to compare<span class="visually-hidden"> ({phase})</span>
    </Button>
  );
}

export function PinnedResult({ phase }: { phase: Phase }): JSX.Element | null {
  const snapshot = snapshots.value[phase];
  if (!snapshot) return null;
  return (
    <aside class="pinned" aria-label={`Pinned ${phase}`}>
      <p class="note">
        Pinned: {snapshot.caption}
        <Button variant="link header-action" onClick={() => setSnapshot(phase, undefined)}>
          Unpin
        </Button>
      </p>
      <p class="summary">{snapshot.summary}</p>
      {snapshot.notes.map((note) => (
        <p key={note} class="note">
          {note}
        </p>
      ))}
      <div class="two-column">
        {snapshot.figures.map(({ title, altText, dataUrl }) => (
          <figure key={title}>
            <figcaption>{title}</figcaption>
            <img src={dataUrl} alt={altText} />
          </figure>
        ))}
      </div>
    </aside>
  );
}
