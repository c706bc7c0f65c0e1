// The latest held-out score of each network type.

import { effect, signal } from "@preact/signals";
import { isUpToDate } from "../../state/scheduler";
import { findNode } from "../../state/scheduler-machine";
import { currentTable, report, resolvedSettings, settings } from "../../state/signals";
import { describePhases } from "../../wasm/ui";
import { CRISP_NETWORK, getNetworkType } from "./network-type";

interface ModelScore {
  /** The value of `currentTable` when the network was scored. */
  table: unknown;
  /** The value of `getComparisonKey` when the network was scored. */
  comparisonKey: string | undefined;
  nodeCount: number;
  termCount: number;
  accuracy: number;
  /** The display name of a network that has only one, non-rectangular shape. */
  singleShapeLabel?: string;
}

/** The latest score of each network type. Scores are comparable if `table` and `comparisonKey` are equal. */
export const modelScores = signal<Record<string, ModelScore>>({});

/** Returns the cache key of the "rules" phase, ignoring all rule settings except the choice of training rows. */
export function getComparisonKey(): string | undefined {
  const sharedSettings = { ...settings.value, rules: { rows: settings.value.rules?.rows } };
  return findNode(describePhases(sharedSettings, true, true), "rules")?.key;
}

function getSingleShapeLabel(): string | undefined {
  const { shapes } = resolvedSettings.value;
  if (shapes.length !== 1 || getNetworkType() === CRISP_NETWORK) return undefined;
  return `Only ${shapes[0]?.replace("-", " ")}`;
}

/** Records the held-out score of each trained network in `modelScores`. */
export function startModelScoreTracking(): void {
  effect(() => {
    const { rules, score } = report.value ?? {};
    if (!rules || !score || rules.explained_class !== undefined || !isUpToDate("rules")) return;
    const modelScore = {
      table: currentTable.value,
      comparisonKey: getComparisonKey(),
      // The last rule is the default class, which has no node.
      nodeCount: rules.rules.length - 1,
      termCount: rules.terms,
      accuracy: score.confusion.accuracy,
      singleShapeLabel: getSingleShapeLabel(),
    };
    modelScores.value = { ...modelScores.peek(), [getNetworkType()]: modelScore };
  });
}
