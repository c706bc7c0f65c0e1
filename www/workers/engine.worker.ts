// The engine worker: it owns the table and the results, and runs the phases on the worker pool.

import { expose, transfer } from "comlink";
import { isCrash } from "../utils/errors";
import { readProject, WorkbookWriter, writeProject } from "../wasm/archives";
import {
  checkLinkTableSize,
  compressTable,
  decompressTable,
  type Engine,
  type Export,
  exportResultTable,
  generateSampleCsv,
  initSync,
  type Phase,
  type ResultTable,
  type RowQuery,
  type Settings,
  StepperHandle,
  type TableRef,
} from "../wasm/engine";
import { fetchTable } from "./fetch-table";
import {
  collectBlob,
  copyAndFree,
  loadArchivesModule,
  readBytes,
  readIntoWasm,
  readWorkbookSheet,
  toBlob,
} from "./file-io";
import { WorkerPool } from "./pool";
import { createTransport } from "./transport";

/** A file, or the name of a simulated sample. */
export type TableContents = Blob | string;

const MAX_POOL_SIZE = 16;
/** Assumed if the browser does not report `hardwareConcurrency`. */
const DEFAULT_CORE_COUNT = 2;

let pool: WorkerPool;
let currentEngine: Engine | undefined;
let stepper: StepperHandle | undefined;
/** Aborts the latest `runPhase` call. */
let phaseController: AbortController | undefined;

function getEngine(): Engine {
  if (!currentEngine) throw new Error("No table is open.");
  return currentEngine;
}

/** Returns the current engine and the value of `promise`. Throws if another table is opened before it resolves. */
async function awaitWithEngine<T>(promise: Promise<T>): Promise<{ engine: Engine; value: T }> {
  const engine = getEngine();
  const value = await promise;
  if (engine !== currentEngine) throw new Error("Another table was opened before this was ready.");
  return { engine, value };
}

function resolveFile(contents: TableContents, settings: Settings): Blob {
  return typeof contents === "string" ? toBlob(generateSampleCsv(contents, settings)) : contents;
}

/** Reads `file` into the arguments that the methods of `FileBuffer` need. */
async function readTableFile(file: Blob, sheetName?: string) {
  const sheet = await readWorkbookSheet(file, sheetName);
  return { sheet, fileBuffer: await readIntoWasm(file) };
}

/** Marks the buffer of `array` to be transferred to the main thread, not copied. */
function transferArray<T extends Uint8Array | Uint32Array>(array: T): T {
  return transfer(array, [array.buffer]);
}

const api = {
  initialize(module: WebAssembly.Module): void {
    initSync({ module });
    pool = new WorkerPool({
      module,
      maxWorkerCount: Math.min(navigator.hardwareConcurrency || DEFAULT_CORE_COUNT, MAX_POOL_SIZE),
      createWorker: () => new Worker(new URL("./pool.worker.ts", import.meta.url), { type: "module" }),
    });
  },

  /** Replaces the current table, unless reading fails. `savedResults` are those of a project. */
  async openTable(contents: TableContents, settings: Settings, knownReference?: TableRef, savedResults?: Uint8Array) {
    const { sheet, fileBuffer } = await readTableFile(resolveFile(contents, settings), settings.table?.sheet);
    const reference = knownReference ?? fileBuffer.getReference();
    const engine = fileBuffer.openTable(sheet, settings);
    currentEngine?.free();
    currentEngine = engine;
    stepper?.free();
    stepper = undefined;
    const restoredPhases = savedResults ? engine.restoreResults(savedResults, settings) : [];
    const tableView = engine.getTableView();
    return transfer({ tableView, reference, restoredPhases }, [tableView.buffer]);
  },
  /** Returns the sheet and column names of a file that `openTable` rejected. */
  async previewFile(file: Blob, settings: Settings) {
    const sheet = await readWorkbookSheet(file, settings.table?.sheet).catch(() => undefined);
    const fileBuffer = await readIntoWasm(file);
    return fileBuffer.previewTable(sheet, settings);
  },
  fetchTable,
  async getFileReference(file: Blob) {
    return copyAndFree(await readIntoWasm(file), (fileBuffer) => fileBuffer.getReference());
  },
  async compressTable(file: Blob) {
    checkLinkTableSize(file.size);
    return compressTable(await readBytes(file));
  },
  decompressTable: (text: string) => toBlob(decompressTable(text)),

  /** Runs `phase` and returns its scene update. `port` carries each `PhaseEvent` out; any message on it aborts the call. */
  async runPhase(phase: Phase, settings: Settings, port: MessagePort) {
    const controller = new AbortController();
    phaseController = controller;
    port.onmessage = () => controller.abort();
    try {
      const transport = createTransport(pool, port, controller.signal);
      return transferArray(await getEngine().runPhase(phase, settings, transport));
    } finally {
      port.close();
    }
  },
  getWeightsUpdate: () => transferArray(getEngine().getWeightsUpdate()),
  getFingerprint: () => getEngine().getFingerprint(),
  hasRestoredResults: () => getEngine().hasRestoredResults(),
  computeDecisionGrid: (inputIndices: number[]) =>
    transferArray(getEngine().computeDecisionGrid(Uint32Array.from(inputIndices))),

  queryRows: (selectedRows: Uint32Array, query: RowQuery, settings: Settings) =>
    transferArray(getEngine().queryRows(selectedRows, query, settings)),
  getRowPage: (offset: number, rowCount: number) => getEngine().getRowPage(offset, rowCount),
  describeSelection: (selectedRows: Uint32Array, settings: Settings) =>
    getEngine().describeSelection(selectedRows, settings),
  findRowsInBar: (columnIndex: number, barIndex: number) =>
    transferArray(getEngine().findRowsInBar(columnIndex, barIndex)),
  getRowDetail: (offset: number) => getEngine().getRowDetail(offset),

  predictRow: (cells: string[], knownClass: number | undefined) => getEngine().predictRow(cells, knownClass),
  async predictFile(file: Blob, shouldImpute: boolean) {
    const { engine, value: input } = await awaitWithEngine(readTableFile(file));
    const predictions = input.fileBuffer.predictTable(input.sheet, engine, shouldImpute);
    return copyAndFree(predictions, ({ csv, summary, warnings }) => ({ csv: toBlob(csv), summary, warnings }));
  },

  startStepper(phase: Phase, settings: Settings): void {
    const nextStepper = new StepperHandle(getEngine(), phase, settings);
    stepper?.free();
    stepper = nextStepper;
  },
  /** Trains on `rowCount` more rows. Returns undefined if training has finished. */
  stepTraining(rowCount: number) {
    const frame = stepper?.stepTraining(rowCount);
    return (
      frame &&
      copyAndFree(frame, ({ caption, updateRule, rules, isLast, update }) => ({
        caption,
        updateRule,
        rules,
        isLast,
        update,
      }))
    );
  },

  getHandInScores: (settings: Settings) => getEngine().getHandInScores(settings),
  exportResultTable: (table: ResultTable) => toBlob(exportResultTable(table)),
  exportText: (exportType: Export, settings: Settings) =>
    collectBlob((writeChunk) => getEngine().exportText(exportType, settings, writeChunk)),
  async exportWorkbook(exportType: Export, settings: Settings) {
    const { engine } = await awaitWithEngine(loadArchivesModule());
    return collectBlob((writeChunk) => {
      const writer = new WorkbookWriter();
      engine.exportTypedRows(exportType, settings, (rows) => writeChunk(writer.writeRows(rows)));
      writeChunk(writer.finish());
    });
  },

  /** Returns undefined if `archive` is not a project. */
  async readProject(archive: Blob) {
    await loadArchivesModule();
    const project = readProject(await readBytes(archive));
    if (!project) return undefined;
    return copyAndFree(project, ({ name, fragment, table, results }) => ({
      name,
      fragment,
      results,
      table: toBlob(table),
    }));
  },
  async writeProject(name: string, fragment: string, contents: TableContents, settings: Settings) {
    const results = getEngine().serializeResults(settings);
    const [table] = await Promise.all([readBytes(resolveFile(contents, settings)), loadArchivesModule()]);
    return toBlob(writeProject(name, fragment, table, results));
  },
};

// A crash in asynchronous code rejects no call. It must reach the main thread as this worker's `error` event.
addEventListener("unhandledrejection", ({ reason }) => {
  if (isCrash(reason)) throw reason;
});
// Any other uncaught error leaves the engine usable, and only fails the running phase.
addEventListener("error", (event) => {
  if (isCrash(event.error)) return;
  event.preventDefault();
  console.error(event.error);
  phaseController?.abort(event.error);
});

export type EngineApi = typeof api;
expose(api);
