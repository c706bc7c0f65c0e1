// Runs the scheduler's tasks in the engine and copies their results into the application state.

import { batch } from "@preact/signals";
import { rejectOnAbort } from "../utils/async";
import { getErrorMessage, isCrash } from "../utils/errors";
import { describePhases, type Phase, SceneHandle, type Settings } from "../wasm/ui";
import type { PhaseEvent } from "../workers/transport";
import { engine, restartEngine, runEnginePhase, startEngine } from "./engine-client";
import type { SchedulerEvent, Task } from "./scheduler-machine";
import {
  isClusterSelected,
  refreshRemovedSelection,
  selectedRuleIndex,
  syncSelection,
  toggleSelection,
} from "./selection";
import {
  currentTable,
  errorMessages,
  failedOpen,
  fingerprint,
  hasRestoredResults,
  isGeneratedSource,
  modelDraft,
  type OpenRequest,
  pendingLink,
  phaseProgress,
  report,
  setError,
  settings,
  sourceLink,
  syncReport,
} from "./signals";

/** Sends the event that ends a task. It is called in the batch that stores the task's result. */
type EndTask = (event: SchedulerEvent<OpenRequest>) => void;

/** Whether the user has selected the axes of the current table's decision regions. */
let hasCustomRegionAxes = false;

/** Runs `task` and calls `endTask` exactly once. Errors are displayed; the promise never rejects. */
export async function runTask(task: Task<OpenRequest>, signal: AbortSignal, endTask: EndTask): Promise<void> {
  phaseProgress.value = undefined;
  setError(task.phase);
  try {
    if (task.request) await runOpenTask(task.request, signal, endTask);
    else await runPhaseTask(task.phase, signal, endTask);
  } catch (error) {
    // An open that is already reading its file ignores `signal`, so its other errors are not caused by the abort.
    const isAborted = signal.aborted && (!task.request || error === signal.reason);
    if (isCrash(error)) {
      const message = await recoverFromCrash();
      batch(() => {
        setError(task.phase, message);
        endTask({ type: "engineCrashed" });
      });
    } else if (isAborted) {
      endTask({ type: "taskAborted" });
    } else {
      batch(() => {
        setError(task.phase, getErrorMessage(error));
        endTask({ type: "taskFailed" });
      });
    }
  }
}

/** Draws the decision regions of the rules in the plane of the two inputs at `inputIndices`. */
export async function setRegionAxes(inputIndices: [number, number]): Promise<void> {
  hasCustomRegionAxes = true;
  applyUpdate(await engine.computeDecisionGrid(inputIndices), settings.value);
}

async function runOpenTask(request: OpenRequest, signal: AbortSignal, endTask: EndTask): Promise<void> {
  const start = performance.now();
  await rejectOnAbort(startEngine(), signal);
  const { tableView, reference, restoredPhases } = await readTable(request);
  performance.measure("siftmap:open", { start });

  const { source } = request;
  const scene = new SceneHandle(tableView);
  const overview = scene.getOverview();
  const graph = describePhases(request.settings, isGeneratedSource(source), overview.classes.length > 0);
  applyOverrides(scene, request.settings);
  currentTable.value?.scene.free();
  hasCustomRegionAxes = false;
  batch(() => {
    currentTable.value = { source, scene, reference, overview };
    settings.value = request.settings;
    sourceLink.value = request.link;
    pendingLink.value = undefined;
    errorMessages.value = {};
    failedOpen.value = undefined;
    syncReport();
    syncSelection();
    endTask({ type: "openSucceeded", graph, restoredPhases });
  });
}

/** Applies the row overrides before any result exists. If they are invalid, the first phase reports that. */
function applyOverrides(scene: SceneHandle, tableSettings: Settings): void {
  try {
    scene.applySettings(tableSettings);
  } catch {
    // The table stays open, so that the user can correct the setting.
  }
}

/** Opens `request` in the engine. On an error, sets `failedOpen` so that the user can retry with other parse options. */
async function readTable({ source, settings: tableSettings, savedResults }: OpenRequest) {
  const { contents, reference } = source;
  try {
    return await engine.openTable(contents, tableSettings, reference, savedResults);
  } catch (error) {
    const canPreview = contents instanceof Blob && source !== currentTable.value?.source && !isCrash(error);
    const preview = canPreview ? await engine.previewFile(contents, tableSettings).catch(() => undefined) : undefined;
    failedOpen.value = { source, settings: tableSettings, preview };
    throw error;
  }
}

async function runPhaseTask(phase: Phase, signal: AbortSignal, endTask: EndTask): Promise<void> {
  const start = performance.now();
  const phaseSettings = settings.peek();
  const update = await runWithPreviews(phase, phaseSettings, signal);
  const { duration: durationMs } = performance.measure(`siftmap:${phase}`, { start });
  const nextFingerprint = await engine.getFingerprint();
  const isRestored = await engine.hasRestoredResults();
  const gridUpdate = phase === "rules" ? await engine.computeDecisionGrid(getRegionAxes()) : undefined;
  batch(() => {
    applyUpdate(update, phaseSettings);
    if (gridUpdate) applyUpdate(gridUpdate, phaseSettings);
    if (phase === "rules" && selectedRuleIndex.value !== undefined) toggleSelection("empty");
    if (phase === "map" && isClusterSelected()) toggleSelection("empty");
    if (phase === "filter") refreshRemovedSelection();
    fingerprint.value = nextFingerprint;
    hasRestoredResults.value = isRestored;
    endTask({ type: "phaseSucceeded", durationMs });
  });
}

/** Runs `phase` and displays its progress and previews. If it fails, the last finished result replaces the preview. */
async function runWithPreviews(phase: Phase, phaseSettings: Settings, signal: AbortSignal): Promise<Uint8Array> {
  let hasPreview = false;
  function handleEvent(event: PhaseEvent): void {
    if (signal.aborted) return;
    if (event.type === "progress") {
      phaseProgress.value = event.progress;
    } else if (event.type === "draft") {
      modelDraft.value = event.text;
    } else {
      hasPreview = true;
      applyUpdate(event.update, settings.value);
    }
  }
  try {
    return await runEnginePhase(phase, phaseSettings, signal, handleEvent);
  } catch (error) {
    if (hasPreview && !isCrash(error)) applyUpdate(await engine.getWeightsUpdate(), settings.value);
    throw error;
  } finally {
    modelDraft.value = undefined;
  }
}

/** Returns the input indices that the user has selected, or an empty array to let the engine choose. */
function getRegionAxes(): number[] {
  return (hasCustomRegionAxes ? report.value?.regions : undefined) ?? [];
}

/** Applies a scene `update` that was computed with `updateSettings`, then any newer threshold and row overrides. */
function applyUpdate(update: Uint8Array, updateSettings: Settings): void {
  const scene = currentTable.value?.scene;
  scene?.applyUpdate(update, updateSettings);
  if (updateSettings !== settings.value) scene?.applySettings(settings.value);
  syncReport();
}

/** Restarts the engine, opens the current table in it again, and returns the error message to display. */
async function recoverFromCrash(): Promise<string> {
  try {
    await restartEngine();
  } catch {
    return "Siftmap could not restart its worker. Check the connection and reload.";
  }
  const table = currentTable.value;
  // If this fails, the next phase reports that no table is open.
  if (table) await engine.openTable(table.source.contents, settings.value, table.reference).catch(console.error);
  return "That took more memory than this browser allows, or met a fault. Your table and settings are intact.";
}
