// Replays students' links in an engine worker of their own, so that the current experiment is untouched.

import { transfer } from "comlink";
import { rejectOnAbort } from "../utils/async";
import { getErrorMessage, isCrash } from "../utils/errors";
import { isJsonEqual } from "../utils/json";
import {
  decodeLink,
  encodeLink,
  type HandIn,
  type HandInScores,
  type Link,
  type Phase,
  type TableRef,
} from "../wasm/ui";
import { type Connection, createConnection, engine } from "./engine-client";
import { resolveSource } from "./open-table";
import { currentTable } from "./signals";

const PRIMARY_PHASES: Phase[] = ["filter", "map", "rules"];

/** An exercise as the students' links refer to it. */
export interface Exercise {
  fragment: string;
  /** Its embedded table, if it has one. */
  file?: { reference: TableRef; contents: Blob };
}

/** Decodes the exercise at `url`. The students' links refer to an embedded table by its hash, so `fragment` does too. */
export async function loadExercise(url: string): Promise<Exercise> {
  const { table, settings } = decodeLink(url);
  if (!("data" in table)) return { fragment: encodeLink(table, settings) };
  const contents = await engine.decompressTable(table.data);
  const reference = await engine.getFileReference(contents);
  return { fragment: encodeLink(reference, settings), file: { reference, contents } };
}

/** Replays each of `urls` and passes its outcome to `onResult`. An error in one link does not stop the rest. */
export async function checkHandIns(
  urls: string[],
  exercise: Exercise | undefined,
  signal: AbortSignal,
  onResult: (handIn: HandIn) => void,
): Promise<void> {
  const scoresByFragment = new Map<string, HandInScores>();
  let connection = await createConnection();
  try {
    for (const url of urls) {
      try {
        const link = decodeLink(url);
        const fragment = encodeLink(link.table, { ...link.settings, page: {} });
        const replay =
          scoresByFragment.get(fragment) ??
          rejectOnAbort(replayLink(link, exercise, connection), connection.lifetime.signal);
        const scores = await rejectOnAbort(Promise.resolve(replay), signal);
        scoresByFragment.set(fragment, scores);
        onResult({ url, scores, error: undefined });
      } catch (error) {
        if (signal.aborted) return;
        onResult({ url, scores: undefined, error: getErrorMessage(error) });
        if (!isCrash(error)) continue;
        connection.worker.terminate();
        connection = await createConnection();
      }
    }
  } finally {
    connection.worker.terminate();
  }
}

async function replayLink(
  { table, settings }: Link,
  exercise: Exercise | undefined,
  { remote }: Connection,
): Promise<HandInScores> {
  const openTable = currentTable.peek();
  const knownFiles = [
    exercise?.file,
    openTable && { reference: openTable.reference, contents: openTable.source.contents },
  ];
  const source = knownFiles.find((file) => isJsonEqual(file?.reference, table)) ?? (await resolveSource(table, false));
  if (!source) throw new Error("The link does not hold its table. Open that table, and check again.");
  await remote.openTable(source.contents, settings, table);
  for (const phase of PRIMARY_PHASES) {
    // Progress events are not needed, so the other end of the channel is dropped.
    const { port2: workerPort } = new MessageChannel();
    await remote.runPhase(phase, settings, transfer(workerPort, [workerPort]));
  }
  return remote.getHandInScores(settings);
}
