// Schedules figure rendering within a time budget per frame. Offscreen figures are deferred until requests stop.

import { isBusy } from "../../state/scheduler";
import { runningPhase } from "../../state/signals";

export interface RenderTask {
  /** Whether the figure intersects the viewport. */
  isVisible: boolean;
  /** Returns whether the user is dragging on the figure. */
  isDragTarget(): boolean;
  render(): void;
}

/** No further task starts in a frame after this much time. */
const FRAME_BUDGET_MS = 10;
/** During a drag, a figure other than the drag target renders at most once in this multiple of its render time. */
const THROTTLE_FACTOR = 15;
/** Offscreen figures render once this much time has passed since the last request. */
const IDLE_DELAY_MS = 120;
/** Replaces `IDLE_DELAY_MS` while the workers need the CPU. */
const BUSY_IDLE_DELAY_MS = 800;

const dirtyTasks = new Set<RenderTask>();
const throttledUntil = new WeakMap<RenderTask, number>();
let lastRequestTime = 0;
let isFrameScheduled = false;

export function requestRender(task: RenderTask): void {
  dirtyTasks.add(task);
  lastRequestTime = performance.now();
  if (!isFrameScheduled) scheduleFrame();
  isFrameScheduled = true;
}

/** Renders every outdated figure now, including offscreen ones. */
export function flushRenders(): void {
  for (const task of dirtyTasks) task.render();
  dirtyTasks.clear();
}

export function cancelRender(task: RenderTask): void {
  dirtyTasks.delete(task);
}

function scheduleFrame(): void {
  // Busy workers slow rendering severalfold. The timeout puts drawing and rasterization in separate browser tasks.
  if (runningPhase.peek()) requestAnimationFrame(() => setTimeout(renderFrame));
  else requestAnimationFrame(renderFrame);
}

/** Returns the priority of `task`. Higher values render first. */
function getPriority(task: RenderTask): number {
  let priority = 0;
  if (task.isVisible) priority++;
  if (task.isDragTarget()) priority++;
  return priority;
}

function renderFrame(): void {
  const frameStartTime = performance.now();
  const idleDelayMs = isBusy.peek() ? BUSY_IDLE_DELAY_MS : IDLE_DELAY_MS;
  const isIdle = frameStartTime - lastRequestTime > idleDelayMs;
  const isDragging = document.body.matches(":active");
  const readyTasks = [...dirtyTasks].filter(
    (task) => !isDragging || task.isDragTarget() || frameStartTime > (throttledUntil.get(task) ?? 0),
  );
  readyTasks.sort((a, b) => getPriority(b) - getPriority(a));
  for (const task of readyTasks) {
    const taskStartTime = performance.now();
    if (taskStartTime - frameStartTime > FRAME_BUDGET_MS) break;
    if (!task.isVisible && !isIdle) break;
    dirtyTasks.delete(task);
    task.render();
    const renderTimeMs = performance.now() - taskStartTime;
    throttledUntil.set(task, taskStartTime + THROTTLE_FACTOR * renderTimeMs);
  }
  isFrameScheduled = dirtyTasks.size > 0;
  if (isFrameScheduled) scheduleFrame();
}
