import assert from "node:assert/strict";
import { test } from "node:test";
import {
  AUTO_RERUN_MAX_MS,
  createInitialState,
  isPhaseUpToDate,
  reduceEvent,
  type SchedulerEvent,
  type SchedulerState,
  selectNextPhase,
  selectRunningPhase,
} from "../../www/state/scheduler-machine.ts";
import type { Phase, PhaseNode } from "../../www/wasm/ui";

type State = SchedulerState<string>;
type Event = SchedulerEvent<string>;

const GRAPH: PhaseNode[] = [
  { phase: "open", key: "initial", dependency: undefined, kind: "primary" },
  { phase: "filter", key: "initial", dependency: undefined, kind: "primary" },
  { phase: "map", key: "initial", dependency: "filter", kind: "primary" },
  { phase: "rules", key: "initial", dependency: "filter", kind: "primary" },
  { phase: "compare", key: "initial", dependency: undefined, kind: "on-demand" },
  { phase: "sweep", key: "initial", dependency: undefined, kind: "on-demand" },
];
const OPEN_SUCCEEDED: Event = { type: "openSucceeded", graph: GRAPH, restoredPhases: [] };
const PHASE_SUCCEEDED: Event = { type: "phaseSucceeded", durationMs: 1 };
const DEBOUNCE_ELAPSED: Event = { type: "debounceElapsed" };

function applyEvents(state: State, ...events: Event[]): State {
  return events.reduce(reduceEvent, state);
}

/** Returns a `settingsChanged` event in which `changedPhases` have a new key. */
function createSettingsChange(changedPhases: Phase[], failedPhases: Phase[] = []): Event {
  const graph = GRAPH.map((node) => (changedPhases.includes(node.phase) ? { ...node, key: "changed" } : node));
  return { type: "settingsChanged", graph, failedPhases };
}

/** Completes tasks until none is active, and returns their phases and the final state. `slowPhase` is too slow to rerun. */
function runUntilIdle(initialState: State, slowPhase?: Phase): { phases: Phase[]; state: State } {
  const phases: Phase[] = [];
  let state = initialState;
  while (state.activeTask) {
    phases.push(state.activeTask.phase);
    const durationMs = state.activeTask.phase === slowPhase ? AUTO_RERUN_MAX_MS : 1;
    state = reduceEvent(state, { type: "phaseSucceeded", durationMs });
  }
  return { phases, state };
}

const openingState = applyEvents(createInitialState(), { type: "openRequested", request: "first.csv" });
const filteringState = applyEvents(openingState, OPEN_SUCCEEDED);
const fittingRulesState = applyEvents(filteringState, PHASE_SUCCEEDED, PHASE_SUCCEEDED);
const idleState = runUntilIdle(filteringState).state;

test("selectNextPhase skips a phase whose dependency is stale", () => {
  const state: State = { ...createInitialState(), graph: GRAPH, queue: ["rules", "map", "sweep"] };
  assert.equal(selectNextPhase(state), "sweep");
});

test("selectNextPhase returns no phase while a task is active or a change is debounced", () => {
  assert.equal(selectNextPhase(filteringState), undefined);
  assert.equal(selectNextPhase({ ...filteringState, activeTask: undefined }), "filter");
  assert.equal(selectNextPhase({ ...filteringState, activeTask: undefined, isDebouncing: true }), undefined);
});

test("an opened table runs the primary phases", () => {
  assert.equal(openingState.activeTask?.request, "first.csv");
  assert.deepEqual(runUntilIdle(filteringState).phases, ["filter", "map", "rules"]);
  assert.deepEqual(idleState.queue, []);
  assert.equal(selectRunningPhase(idleState), undefined);
});

test("a project's on-demand results are restored", () => {
  const state = applyEvents(openingState, { type: "openSucceeded", graph: GRAPH, restoredPhases: ["compare"] });
  assert.deepEqual(runUntilIdle(state).phases, ["filter", "map", "rules", "compare"]);
});

test("an open request aborts the active task and starts when that ends", () => {
  const abortingState = applyEvents(filteringState, { type: "openRequested", request: "second.csv" });
  assert.equal(abortingState.activeTask?.isAborted, true);
  assert.equal(selectRunningPhase(abortingState), "open");
  const { activeTask } = applyEvents(abortingState, { type: "taskAborted" });
  assert.equal(activeTask?.request, "second.csv");
  assert.equal(activeTask?.isAborted, false);
});

test("an open request survives the end of an earlier open", () => {
  const state = applyEvents(openingState, { type: "openRequested", request: "second.csv" }, OPEN_SUCCEEDED);
  assert.equal(state.activeTask?.request, "second.csv");
});

test("a failed open keeps the results", () => {
  const state = applyEvents(idleState, { type: "openRequested", request: "bad.csv" }, { type: "taskFailed" });
  assert.equal(selectRunningPhase(state), undefined);
  assert.deepEqual(state.results, idleState.results);
});

test("cancel aborts the active task and clears the queue", () => {
  const abortingState = applyEvents(filteringState, { type: "cancelRequested" });
  assert.equal(abortingState.activeTask?.isAborted, true);
  assert.equal(applyEvents(abortingState, { type: "taskAborted" }).activeTask, undefined);
});

test("an open that finishes after cancel runs no phase", () => {
  assert.equal(applyEvents(openingState, { type: "cancelRequested" }, OPEN_SUCCEEDED).activeTask, undefined);
});

test("fast stale phases rerun after the debounce", () => {
  const debouncingState = applyEvents(idleState, createSettingsChange(["map", "rules"]));
  assert.equal(debouncingState.activeTask, undefined);
  assert.deepEqual(runUntilIdle(applyEvents(debouncingState, DEBOUNCE_ELAPSED)).phases, ["map", "rules"]);
});

test("a slow phase does not rerun, nor do its dependents", () => {
  const { state } = runUntilIdle(filteringState, "filter");
  const changedState = applyEvents(state, createSettingsChange(["filter", "map", "rules"]), DEBOUNCE_ELAPSED);
  assert.equal(changedState.activeTask, undefined);
  assert.equal(isPhaseUpToDate(changedState, "filter"), false);
});

test("a fast sweep reruns, but the comparison does not", () => {
  const { state } = runUntilIdle(applyEvents(idleState, { type: "runRequested", phases: ["compare", "sweep"] }));
  const changedState = applyEvents(state, createSettingsChange(["compare", "sweep"]), DEBOUNCE_ELAPSED);
  assert.deepEqual(runUntilIdle(changedState).phases, ["sweep"]);
});

test("a change aborts the active task only if its key changes", () => {
  assert.equal(applyEvents(filteringState, createSettingsChange(["map"])).activeTask?.isAborted, false);
  const abortingState = applyEvents(filteringState, createSettingsChange(["filter"]));
  assert.equal(abortingState.activeTask?.isAborted, true);
  assert.equal(applyEvents(abortingState, { type: "taskAborted" }, DEBOUNCE_ELAPSED).activeTask?.key, "changed");
});

test("a result that arrives after its settings have changed is stale", () => {
  const state = applyEvents(filteringState, createSettingsChange(["filter"]), PHASE_SUCCEEDED);
  assert.equal(isPhaseUpToDate(state, "filter"), false);
});

test("a run request includes a stale dependency", () => {
  const state = applyEvents(openingState, { type: "cancelRequested" }, OPEN_SUCCEEDED);
  const { phases } = runUntilIdle(applyEvents(state, { type: "runRequested", phases: ["map"] }));
  assert.deepEqual(phases, ["filter", "map"]);
});

test("a failed filter stops all phases, and a failed map only itself", () => {
  assert.equal(applyEvents(filteringState, { type: "taskFailed" }).activeTask, undefined);
  assert.equal(applyEvents(filteringState, PHASE_SUCCEEDED, { type: "taskFailed" }).activeTask?.phase, "rules");
});

test("a failed phase is retried after a change", () => {
  const failedState = applyEvents(filteringState, { type: "taskFailed" });
  const state = applyEvents(failedState, createSettingsChange(["filter"], ["filter"]), DEBOUNCE_ELAPSED);
  assert.equal(state.activeTask?.phase, "filter");
});

test("a crash makes all results stale and stops all phases", () => {
  const state = applyEvents(fittingRulesState, { type: "engineCrashed" });
  assert.equal(state.activeTask, undefined);
  assert.deepEqual(state.results.map, { key: undefined, durationMs: 1 });
  assert.equal(isPhaseUpToDate(state, "filter"), false);
});
