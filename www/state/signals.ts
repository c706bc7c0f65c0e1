// The application state. Features read these signals; the scheduler and the actions in this directory write them.

import { computed, signal } from "@preact/signals";
import { isJsonEqual } from "../utils/json";
import type { FilePreview } from "../wasm/engine";
import {
  type Control,
  type DisplaySettings,
  type Link,
  type Overview,
  type Phase,
  type Report,
  resolveSettings,
  type SceneHandle,
  type Settings,
  type TableRef,
} from "../wasm/ui";
import { createInitialState, selectRunningPhase } from "./scheduler-machine";

/** The input from which a table is read. */
export interface TableSource {
  /** Display name, and the base name of exported files. */
  name: string;
  /** The file, or the name of a simulated sample. */
  contents: Blob | string;
  /** The table's identifier in links; undefined if links identify it by content hash. */
  reference?: TableRef;
  /** If the table comes from a project of another release: that release. */
  release?: string;
}

/** The arguments for opening a table. */
export interface OpenRequest {
  source: TableSource;
  settings: Settings;
  /** The link from which `settings` come, if any. */
  link?: Link;
  /** The serialized results of a project. */
  savedResults?: Uint8Array;
}

/** A table that the engine has read. */
export interface LoadedTable {
  source: TableSource;
  reference: TableRef;
  overview: Overview;
  /** The main thread's WASM object, which stores the results and the selection and draws the figures. */
  scene: SceneHandle;
}

/** A failed attempt to open a table, which the user can retry with other parse options. */
export interface FailedOpen {
  source: TableSource;
  settings: Settings;
  /** The sheet and column names, if they could be read. */
  preview?: FilePreview;
}

/** The part of the page that displays an error: a phase's section, or the toolbar. */
export type ErrorLocation = Phase | "toolbar";

export const currentTable = signal<LoadedTable | undefined>(undefined);
/** The name of the current table if it is a built-in sample. */
export const sampleName = computed(() => {
  const reference = currentTable.value?.reference;
  return reference && "sample" in reference ? reference.sample : undefined;
});
export const labelColumnName = computed(
  () => currentTable.value?.overview.columns.find((column) => column.role === "label")?.name,
);
export const isLabeled = computed(() => labelColumnName.value !== undefined);
/** Whether the paint canvas has too few classes, so that the table and the link still hold earlier points. */
export const hasIncompletePainting = signal(false);
export const failedOpen = signal<FailedOpen | undefined>(undefined);
/** The link from which the current table was opened. Cleared when the user changes a setting. */
export const sourceLink = signal<Link | undefined>(undefined);
/** A link that cannot be opened until the user selects its file or consents to its download. */
export const pendingLink = signal<Link | undefined>(undefined);

export const settings = signal<Settings>({});

let cachedSettingsWithoutThreshold: Settings = {};
/** `settings` without `filter.threshold`. Its identity is stable during a threshold drag, so readers do not re-render. */
export const settingsWithoutThreshold = computed(() => {
  const nextSettings = { ...settings.value, filter: { ...settings.value.filter, threshold: undefined } };
  if (!isJsonEqual(nextSettings, cachedSettingsWithoutThreshold)) cachedSettingsWithoutThreshold = nextSettings;
  return cachedSettingsWithoutThreshold;
});

/** The effective values of the settings, and the defaults of the current preset. */
export const resolvedSettings = computed(() => resolveSettings(settingsWithoutThreshold.value));

/** The number of row overrides. */ export const overrideCount = computed(() => {
  const overridesByAction = Object.values(settingsWithoutThreshold.value.rows ?? {});
  return overridesByAction.reduce((total, overrides) => total + overrides.length, 0);
});

/** The number of row overrides and of fixes to cell values. */
export const decisionCount = computed(() => {
  const { missing = [], replace = [] } = settingsWithoutThreshold.value.table ?? {};
  return overrideCount.value + missing.length + replace.length;
});

/** The class sizes and the notes on labels, after the row overrides. */
export const labelSummary = computed(() => {
  // The scene changes in place with the overrides, so they must be read to subscribe to them.
  void settingsWithoutThreshold.value;
  return currentTable.value?.scene.summarizeLabels();
});

/** A shared instance: a new object on each evaluation would re-render the whole page on every settings change. */
const DEFAULT_DISPLAY_SETTINGS: DisplaySettings = {};
/** The `page` settings of `pendingLink` if there is one, otherwise of the current experiment. */
export const displaySettings = computed(() => {
  const activeSettings = pendingLink.value?.settings ?? settings.value;
  return activeSettings.page ?? DEFAULT_DISPLAY_SETTINGS;
});

export const report = signal<Omit<Report, "filter"> | undefined>(undefined);
/** Separate from `report`, because it changes with every step of a threshold drag. */
export const filterReport = signal<Report["filter"]>(undefined);

// Each table is read from the scene again when its report changes.
export const removalTable = computed(() => filterReport.value && currentTable.value?.scene.getRemovalTable());
export const mapQualityTable = computed(() => report.value?.map && currentTable.value?.scene.getMapQualityTable());
export const comparisonTable = computed(
  () => report.value?.comparison && currentTable.value?.scene.getComparisonTable(),
);

/** The hash of the filter, map and rules results. */
export const fingerprint = signal<string | undefined>(undefined);
/** Whether `fingerprint` covers a result that a project stored. */
export const hasRestoredResults = signal(false);
/** Incremented to redraw all figures, such as when a result or the selection changes. */
export const figureRevision = signal(0);

/** Only scheduler.ts writes this signal. */
export const schedulerState = signal(createInitialState<OpenRequest>());
export const runningPhase = computed(() => selectRunningPhase(schedulerState.value));
/** Progress of `runningPhase` from 0 to 1; undefined if unknown. Separate so that only the progress bar re-renders. */
export const phaseProgress = signal<number | undefined>(undefined);
/** The model that `runningPhase` is growing, as text; undefined if there is none. */
export const modelDraft = signal<string | undefined>(undefined);
export const errorMessages = signal<Partial<Record<ErrorLocation, string>>>({});

/** Returns whether `source` is a simulated sample, whose rows depend on the settings. */
export function isGeneratedSource(source: TableSource): boolean {
  return typeof source.contents === "string";
}

/** Returns false if the link's `hide` setting lists `control`. */
export function isControlVisible(control: Control): boolean {
  return !displaySettings.value.hide?.includes(control);
}

/** Sets the error message of `location`, or clears it if `message` is undefined. */
export function setError(location: ErrorLocation, message?: string): void {
  errorMessages.value = { ...errorMessages.value, [location]: message };
}

/** Copies the scene's results into `report` and `filterReport`, and redraws the figures. */
export function syncReport(): void {
  const fullReport = currentTable.value?.scene.getReport();
  report.value = fullReport;
  filterReport.value = fullReport?.filter;
  figureRevision.value++;
}
