// Keeps the results up to date with the settings: it sends events to the state machine and runs the tasks that it starts.

import { batch, computed, type ReadonlySignal } from "@preact/signals";
import { getErrorMessage } from "../utils/errors";
import { describePhases, type Link, type Phase, type PhaseNode, type Settings } from "../wasm/ui";
import { findNode, isPhaseUpToDate, reduceEvent, type SchedulerEvent, selectPrimaryPhases } from "./scheduler-machine";
import { refreshRemovedSelection } from "./selection";
import {
  currentTable,
  errorMessages,
  filterReport,
  isGeneratedSource,
  isLabeled,
  type OpenRequest,
  pendingLink,
  runningPhase,
  schedulerState,
  setError,
  settings,
  sourceLink,
  type TableSource,
} from "./signals";
import { runTask } from "./tasks";

/** Delay from the last change of the settings to the rerun. A drag produces many changes. */
const RERUN_DEBOUNCE_MS = 160;

/** Aborts the active task. */
let taskController: AbortController | undefined;
let debounceTimer: number | undefined;

export const isUpToDate = createPhaseSelector((phase) => isPhaseUpToDate(schedulerState.value, phase));
/** Returns whether `phase` has a result, but not for the current settings. */
export const isStale = createPhaseSelector((phase) => phase in schedulerState.value.results && !isUpToDate(phase));
/** Returns the cache key of `phase` under the current settings. */
export const getPhaseKey = createPhaseSelector((phase) => findNode(schedulerState.value.graph, phase)?.key);

/** Whether all primary phases are up to date. */
export const isComplete = computed(() => {
  if (!currentTable.value || runningPhase.value === "open") return false;
  return selectPrimaryPhases(schedulerState.value.graph).every(isUpToDate);
});

/** Whether a phase is running. */
export const isBusy = computed(() => runningPhase.value !== undefined);

/** Returns the settings to base a change on: those of the pending open, if it reads the current table again. */
export function getPendingSettings(): Settings {
  const request = schedulerState.peek().pendingOpen?.request;
  return request && request.source === currentTable.value?.source ? request.settings : settings.value;
}

/** Opens `source` and runs the primary phases. If it cannot be opened, the current table and its results stay. */
export function openTable(
  source: TableSource,
  tableSettings: Settings,
  options: Pick<OpenRequest, "link" | "savedResults"> = {},
): void {
  sendEvent({ type: "openRequested", request: { source, settings: tableSettings, ...options } });
}

/** Runs `phases`, even if they are up to date. */
export function runPhases(...phases: Phase[]): void {
  sendEvent({ type: "runRequested", phases });
}

export function runAllPhases(): void {
  runPhases(...selectPrimaryPhases(schedulerState.peek().graph));
}

export function cancelPhases(): void {
  sendEvent({ type: "cancelRequested" });
}

/** Applies the settings of `link` to `source`, the current table, and runs the primary phases that become stale. */
export function applyLink(source: TableSource, link: Link): void {
  const graph = describePhases(link.settings, isGeneratedSource(source), isLabeled.value);
  if (needsReopen(graph)) {
    openTable(source, link.settings, { link });
    return;
  }
  batch(() => {
    commitSettings(link.settings, graph);
    sourceLink.value = link;
  });
  runPhases(...selectPrimaryPhases(graph).filter((phase) => !isUpToDate(phase)));
}

/** Replaces the settings, unless another table is being opened. Dependent results become stale, and fast phases rerun. */
export function setSettings(nextSettings: Settings): void {
  const source = currentTable.value?.source;
  const request = schedulerState.peek().pendingOpen?.request;
  if (!source || (request && request.source !== source)) return;
  const graph = describePhases(nextSettings, isGeneratedSource(source), isLabeled.value);
  if (needsReopen(graph)) openTable(source, nextSettings);
  else batch(() => commitSettings(nextSettings, graph));
}

/** Returns whether the table must be read again for the settings that `graph` describes. */
function needsReopen(graph: PhaseNode[]): boolean {
  const state = schedulerState.peek();
  return state.pendingOpen !== undefined || findNode(graph, "open")?.key !== findNode(state.graph, "open")?.key;
}

/** Stores `nextSettings`, whose phases are `graph`. If their threshold or row overrides are invalid, shows the error. */
function commitSettings(nextSettings: Settings, graph: PhaseNode[]): void {
  try {
    filterReport.value = currentTable.value?.scene.applySettings(nextSettings);
  } catch (error) {
    setError("filter", getErrorMessage(error));
    return;
  }
  const failedPhases = graph.map((node) => node.phase).filter((phase) => errorMessages.value[phase]);
  if (Object.values(errorMessages.value).some(Boolean)) errorMessages.value = {};
  if (nextSettings.filter?.threshold !== settings.value.filter?.threshold) refreshRemovedSelection();
  settings.value = nextSettings;
  sourceLink.value = undefined;
  pendingLink.value = undefined;
  sendEvent({ type: "settingsChanged", graph, failedPhases });
  clearTimeout(debounceTimer);
  debounceTimer = window.setTimeout(() => sendEvent({ type: "debounceElapsed" }), RERUN_DEBOUNCE_MS);
}

/** Applies `event` to `schedulerState`, then starts or aborts the task that the new state names. */
function sendEvent(event: SchedulerEvent<OpenRequest>): void {
  batch(() => {
    const previousState = schedulerState.peek();
    const nextState = reduceEvent(previousState, event);
    schedulerState.value = nextState;
    const task = nextState.activeTask;
    if (task && task.id !== previousState.activeTask?.id) {
      taskController = new AbortController();
      void runTask(task, taskController.signal, sendEvent);
    } else if (task?.isAborted) {
      taskController?.abort();
    }
  });
}

/** Caches `select` as one computed signal for each phase, so that a reader re-renders only when its value changes. */
function createPhaseSelector<T>(select: (phase: Phase) => T): (phase: Phase) => T {
  const signalByPhase = new Map<Phase, ReadonlySignal<T>>();
  return (phase) => {
    const phaseSignal = signalByPhase.get(phase) ?? computed(() => select(phase));
    signalByPhase.set(phase, phaseSignal);
    return phaseSignal.value;
  };
}
