// The scheduler's state and its pure transitions. One task runs at a time: a pending open, or else the first runnable phase.
// The imports are types only, so unit tests run this file in Node.js.

import type { Phase, PhaseNode } from "../wasm/ui";

/** A phase whose last run was shorter than this reruns automatically when a setting makes it stale. */
export const AUTO_RERUN_MAX_MS = 1500;

export interface ResultRecord {
  /** The cache key of the settings that produced the result; undefined if the result was invalidated. */
  key: string | undefined;
  durationMs: number;
}

/** The running unit of work. `isAborted` asks it to stop; it stays active until it reports how it ended. */
export interface Task<Request> {
  /** Distinguishes consecutive tasks of the same phase. */
  id: number;
  phase: Phase;
  /** The cache key of `phase` when the task started. */
  key: string | undefined;
  /** The table to open, if `phase` is "open". */
  request: Request | undefined;
  isAborted: boolean;
}

/** `Request` describes a table to open. The scheduler only compares requests by identity. */
export interface SchedulerState<Request = unknown> {
  /** The phases under the current settings, in execution order. */
  graph: readonly PhaseNode[];
  results: Partial<Record<Phase, ResultRecord>>;
  /** Requested phases. They stay until the scheduler is idle, so one that becomes stale before then runs again. */
  queue: readonly Phase[];
  /** The latest open request, until its task ends. */
  pendingOpen: { request: Request; shouldRunPhases: boolean } | undefined;
  activeTask: Task<Request> | undefined;
  startedTaskCount: number;
  /** No phase starts while this is true, because more changes of the settings are likely. */
  isDebouncing: boolean;
}

export type SchedulerEvent<Request = unknown> =
  | { type: "openRequested"; request: Request }
  /** Runs `phases` even if they are up to date. */
  | { type: "runRequested"; phases: readonly Phase[] }
  | { type: "cancelRequested" }
  /** `failedPhases` are retried, because the change may fix their error. */
  | { type: "settingsChanged"; graph: readonly PhaseNode[]; failedPhases: readonly Phase[] }
  | { type: "debounceElapsed" }
  /** `restoredPhases` have results in the opened project. */
  | { type: "openSucceeded"; graph: readonly PhaseNode[]; restoredPhases: readonly Phase[] }
  | { type: "phaseSucceeded"; durationMs: number }
  | { type: "taskAborted" }
  | { type: "taskFailed" }
  /** The active task ended in a crash, and the engine has lost all results. */
  | { type: "engineCrashed" };

export function createInitialState<Request>(): SchedulerState<Request> {
  return {
    graph: [],
    results: {},
    queue: [],
    pendingOpen: undefined,
    activeTask: undefined,
    startedTaskCount: 0,
    isDebouncing: false,
  };
}

/** Returns the state after `event`, with the next task started if none is active. */
export function reduceEvent<R>(state: SchedulerState<R>, event: SchedulerEvent<R>): SchedulerState<R> {
  return startNextTask(applyEvent(state, event));
}

/** Returns the phase to start now; undefined if a task is active or no phase is runnable. */
export function selectNextPhase(state: SchedulerState): Phase | undefined {
  if (state.activeTask) return undefined;
  if (state.pendingOpen) return "open";
  if (state.isDebouncing) return undefined;
  return state.graph.find((node) => needsRun(state, node.phase) && isDependencyUpToDate(state, node))?.phase;
}

/** Returns the phase that the page shows as running. A pending open supersedes the task that it has aborted. */
export function selectRunningPhase(state: SchedulerState): Phase | undefined {
  return state.pendingOpen ? "open" : state.activeTask?.phase;
}

export function selectPrimaryPhases(graph: readonly PhaseNode[]): Phase[] {
  return graph.filter((node) => node.kind === "primary" && node.phase !== "open").map((node) => node.phase);
}

export function findNode(graph: readonly PhaseNode[], phase: Phase | undefined): PhaseNode | undefined {
  return graph.find((node) => node.phase === phase);
}

/** Returns whether `phase` has a result for the current settings. */
export function isPhaseUpToDate(state: SchedulerState, phase: Phase): boolean {
  const key = state.results[phase]?.key;
  return key !== undefined && key === findNode(state.graph, phase)?.key;
}

function needsRun(state: SchedulerState, phase: Phase): boolean {
  return state.queue.includes(phase) && !isPhaseUpToDate(state, phase);
}

/** Returns the phase whose result `node` reads, other than "open": an open table is a precondition of all phases. */
function getDependency(node: PhaseNode | undefined): Phase | undefined {
  return node?.dependency === "open" ? undefined : node?.dependency;
}

function isDependencyUpToDate(state: SchedulerState, node: PhaseNode): boolean {
  const dependency = getDependency(node);
  return dependency === undefined || isPhaseUpToDate(state, dependency);
}

function applyEvent<R>(state: SchedulerState<R>, event: SchedulerEvent<R>): SchedulerState<R> {
  switch (event.type) {
    case "openRequested":
      return abortTask({ ...state, pendingOpen: { request: event.request, shouldRunPhases: true } });
    case "runRequested":
      return requestRun(state, event.phases);
    case "cancelRequested": {
      const pendingOpen = state.pendingOpen && { ...state.pendingOpen, shouldRunPhases: false };
      return abortTask({ ...state, queue: [], pendingOpen });
    }
    case "settingsChanged":
      return replaceGraph(state, event.graph, event.failedPhases);
    case "debounceElapsed":
      return { ...state, isDebouncing: false };
    case "openSucceeded":
      return completeOpen(state, event.graph, event.restoredPhases);
    case "phaseSucceeded":
      return completePhase(state, event.durationMs);
    case "taskAborted":
      return endTask(state);
    case "taskFailed":
      return failTask(state);
    case "engineCrashed":
      return endTask({ ...invalidateResults(state, Object.keys(state.results) as Phase[]), queue: [] });
  }
}

function startNextTask<R>(state: SchedulerState<R>): SchedulerState<R> {
  const phase = selectNextPhase(state);
  if (!phase) return state.activeTask || state.isDebouncing ? state : { ...state, queue: [] };
  const id = state.startedTaskCount + 1;
  const key = findNode(state.graph, phase)?.key;
  const activeTask = { id, phase, key, request: state.pendingOpen?.request, isAborted: false };
  return { ...state, activeTask, startedTaskCount: id };
}

function requestRun<R>(state: SchedulerState<R>, phases: readonly Phase[]): SchedulerState<R> {
  const dependencies = phases.flatMap((phase) => getDependency(findNode(state.graph, phase)) ?? []);
  return enqueuePhases(invalidateResults(state, phases), [...dependencies, ...phases]);
}

/** Installs `graph`, aborts the active task if its key has changed, and enqueues the stale phases that are fast. */
function replaceGraph<R>(
  state: SchedulerState<R>,
  graph: readonly PhaseNode[],
  failedPhases: readonly Phase[],
): SchedulerState<R> {
  let nextState: SchedulerState<R> = { ...state, graph, isDebouncing: true };
  const task = state.activeTask;
  if (task && task.key !== findNode(graph, task.phase)?.key) nextState = abortTask(nextState);
  for (const node of graph) {
    if (!canRerunAutomatically(node) || isPhaseUpToDate(nextState, node.phase)) continue;
    const result = state.results[node.phase];
    const isFast = result ? result.durationMs < AUTO_RERUN_MAX_MS : failedPhases.includes(node.phase);
    const isDependencyQueued = nextState.queue.some((phase) => phase === node.dependency);
    if (isFast && (isDependencyQueued || isDependencyUpToDate(nextState, node))) {
      nextState = enqueuePhases(nextState, [node.phase]);
    }
  }
  return nextState;
}

/** The comparison reads every setting, so each change would rerun it. */
function canRerunAutomatically(node: PhaseNode): boolean {
  return node.phase !== "open" && node.phase !== "compare";
}

function completeOpen<R>(
  state: SchedulerState<R>,
  graph: readonly PhaseNode[],
  restoredPhases: readonly Phase[],
): SchedulerState<R> {
  const primaryPhases = state.pendingOpen?.shouldRunPhases ? selectPrimaryPhases(graph) : [];
  return endTask(enqueuePhases({ ...state, graph, results: {}, queue: [] }, [...primaryPhases, ...restoredPhases]));
}

function completePhase<R>(state: SchedulerState<R>, durationMs: number): SchedulerState<R> {
  const task = state.activeTask;
  if (!task) return state;
  return endTask({ ...state, results: { ...state.results, [task.phase]: { key: task.key, durationMs } } });
}

/** Dequeues the active task's phase, or all phases if a primary phase depends on it. */
function failTask<R>(state: SchedulerState<R>): SchedulerState<R> {
  const failedPhase = state.activeTask?.phase;
  const blocksPrimaryPhase = state.graph.some((node) => node.kind === "primary" && getDependency(node) === failedPhase);
  const queue = blocksPrimaryPhase ? [] : state.queue.filter((phase) => phase !== failedPhase);
  return endTask({ ...state, queue });
}

/** Clears the active task, and `pendingOpen` if the task was opening that request. */
function endTask<R>(state: SchedulerState<R>): SchedulerState<R> {
  const isOpenFinished = state.pendingOpen?.request === state.activeTask?.request;
  return { ...state, activeTask: undefined, pendingOpen: isOpenFinished ? undefined : state.pendingOpen };
}

function abortTask<R>(state: SchedulerState<R>): SchedulerState<R> {
  return { ...state, activeTask: state.activeTask && { ...state.activeTask, isAborted: true } };
}

function enqueuePhases<R>(state: SchedulerState<R>, phases: readonly Phase[]): SchedulerState<R> {
  return { ...state, queue: [...new Set([...state.queue, ...phases])] };
}

/** Marks the results of `phases` as stale, and keeps their durations. */
function invalidateResults<R>(state: SchedulerState<R>, phases: readonly Phase[]): SchedulerState<R> {
  const results = { ...state.results };
  for (const phase of phases) {
    const result = results[phase];
    if (result) results[phase] = { ...result, key: undefined };
  }
  return { ...state, results };
}
