import { type Signal, useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { engine } from "../../state/engine-client";
import { getPhaseKey, isUpToDate } from "../../state/scheduler";
import { currentTable, isLabeled, settings } from "../../state/signals";
import { getErrorMessage } from "../../utils/errors";
import type { Lab } from "../../wasm/ui";

export interface TrainingFrame {
  caption: string;
  updateRule: string;
  rules?: string;
  isLast: boolean;
}

export interface Training {
  frame: Signal<TrainingFrame | undefined>;
  errorMessage: Signal<string | undefined>;
  isPlaying: Signal<boolean>;
  speedIndex: Signal<number>;
  /** Pauses, and advances by `stepSize`. */
  step(stepSize: number): void;
  restart(): void;
}

/** A step size that exceeds the length of any filter run, and so finishes the current run. */
export const FULL_RUN_STEP_SIZE = 2 ** 31 - 1;
/** The playback speeds, slowest first. For the filter, `stepSize` is the number of training rows per frame. */
export const SPEED_LEVELS: Record<Lab, { stepSize: number; delayMs: number }[]> = {
  filter: [
    { stepSize: 1, delayMs: 900 },
    { stepSize: 1, delayMs: 60 },
    { stepSize: 25, delayMs: 30 },
    { stepSize: 400, delayMs: 30 },
    { stepSize: FULL_RUN_STEP_SIZE, delayMs: 60 },
  ],
  map: [1500, 700, 200, 80, 30].map((delayMs) => ({ stepSize: 1, delayMs })),
  rules: [3000, 1800, 1000, 400, 100].map((delayMs) => ({ stepSize: 1, delayMs })),
};
const DEFAULT_SPEED_INDEX = 2;

/** Steps the learner of `lab` in the engine. A change to its table or settings restarts it. */
export function useTraining(lab: Lab): Training {
  const frame = useSignal<TrainingFrame | undefined>(undefined);
  const errorMessage = useSignal<string | undefined>(undefined);
  const isPlaying = useSignal(false);
  const speedIndex = useSignal(DEFAULT_SPEED_INDEX);
  const restartCount = useSignal(0);
  /** Changes with each restart, so that frames of an earlier training are dropped. */
  const generationRef = useRef(0);

  const advance = async (stepSize: number, shouldRestart = false): Promise<void> => {
    const generation = generationRef.current;
    try {
      if (shouldRestart) await engine.startStepper(lab, settings.value);
      const nextFrame = generation === generationRef.current ? await engine.stepTraining(stepSize) : undefined;
      if (!nextFrame || generation !== generationRef.current) return;
      currentTable.value?.scene.applyUpdate(nextFrame.update, settings.value);
      frame.value = nextFrame;
      if (nextFrame.isLast) isPlaying.value = false;
    } catch (error) {
      if (generation !== generationRef.current) return;
      errorMessage.value = getErrorMessage(error);
      isPlaying.value = false;
    }
  };

  // The rules learn from the kept rows or, without a label, from the map's clusters.
  const isInputReady =
    lab !== "rules" || settings.value.rules?.rows === "all" || isUpToDate(isLabeled.value ? "filter" : "map");
  useEffect(() => {
    errorMessage.value = undefined;
    // A step of size 0 fetches the initial frame.
    if (isInputReady) void advance(0, true);
    return () => {
      generationRef.current++;
    };
  }, [currentTable.value, getPhaseKey(lab), isInputReady, restartCount.value]);
  useEffect(() => {
    const speed = SPEED_LEVELS[lab][speedIndex.value];
    if (!isPlaying.value || !speed || !isInputReady) return;
    const timer = setTimeout(() => advance(speed.stepSize), speed.delayMs);
    return () => clearTimeout(timer);
  }, [isPlaying.value, frame.value, speedIndex.value, isInputReady]);

  const step = (stepSize: number): void => {
    isPlaying.value = false;
    void advance(stepSize);
  };
  return { frame, errorMessage, isPlaying, speedIndex, step, restart: () => restartCount.value++ };
}
