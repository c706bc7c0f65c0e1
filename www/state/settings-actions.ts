// Actions that change the settings of the current table.

import {
  type DataSettings,
  type GeneratorSettings,
  invalidatesOverrides,
  type Lab,
  type Role,
  type Settings,
} from "../wasm/ui";
import { confirmDiscardOverrides } from "./open-table";
import { getPendingSettings, setSettings } from "./scheduler";
import { currentTable, isGeneratedSource, labelColumnName, overrideCount, sampleName } from "./signals";

/** Removes the label column and the settings that depend on it. */
const NO_LABEL_SETTINGS: DataSettings = { label: undefined, "no-label": true, bins: undefined, flip: undefined };

export type SettingsGroup = "table" | "signals" | "filter" | "map" | "rules" | "page";
export type GroupSettings<G extends SettingsGroup> = NonNullable<Settings[G]>;

/** Merges `changes` into the settings of `group`. */
export function updateSettings<G extends SettingsGroup>(group: G, changes: GroupSettings<G>): void {
  const pendingSettings = getPendingSettings();
  setSettings({ ...pendingSettings, [group]: { ...pendingSettings[group], ...changes } });
}

/**
 * Merges `changes` into the data settings and replaces the signal settings with `signals`. If that can change the rows or
 * the classes, the row overrides and the explained class are discarded, after confirmation.
 */
export function updateDataSettings(changes: DataSettings, signals = getPendingSettings().signals): void {
  const pendingSettings = getPendingSettings();
  const nextSettings = { ...pendingSettings, signals, table: { ...pendingSettings.table, ...changes } };
  if (!invalidatesOverrides(pendingSettings, nextSettings))
    setSettings(overrideCount.value > 0 ? pinLabel(nextSettings) : nextSettings);
  else if (confirmDiscardOverrides())
    setSettings({ ...nextSettings, rows: {}, rules: { ...nextSettings.rules, explain: undefined } });
}

/** Returns `nextSettings` with the current label named, since a change to other columns can change a guessed one. */
function pinLabel(nextSettings: Settings): Settings {
  if (nextSettings.signals?.recording) return nextSettings;
  const label = labelColumnName.value;
  return { ...nextSettings, table: { ...nextSettings.table, label, "no-label": label === undefined } };
}

/** Applies the fix of the finding at `index`, or restores its rows if they are already removed. */
export function toggleFix(index: number, removesRows: boolean): void {
  const pendingSettings = getPendingSettings();
  const nextSettings = currentTable.value?.scene.toggleFix(pendingSettings, index);
  if (!nextSettings) return;
  setSettings(removesRows ? nextSettings : pinLabel(nextSettings));
}

/** Removes the entry at `index` from the `missing`, `replace` and `ignore` settings, counted in that order. */
export function undoColumnFix(index: number): void {
  const { missing = [], replace = [], ignore = [] } = getPendingSettings().table ?? {};
  const removeAt = (entries: string[], offset: number): string[] =>
    entries.filter((_, other) => other + offset !== index);
  updateDataSettings({
    missing: removeAt(missing, 0),
    replace: removeAt(replace, missing.length),
    ignore: removeAt(ignore, missing.length + replace.length),
  });
}

/** Sets the role of each of `columnNames`. If the label column gets another role, the table is left without a label. */
export function setColumnRoles(columnNames: string[], role: Role): void {
  const dataSettings = getPendingSettings().table ?? {};
  const changedNames = new Set<string | undefined>(columnNames);
  const getColumnsWithRole = (listRole: Role, listedNames: string[] = []): string[] => {
    const otherNames = listedNames.filter((name) => !changedNames.has(name));
    return role === listRole ? [...otherNames, ...columnNames] : otherNames;
  };
  const changes: DataSettings = {
    numbers: getColumnsWithRole("number", dataSettings.numbers),
    categories: getColumnsWithRole("category", dataSettings.categories),
    ignore: getColumnsWithRole("ignored", dataSettings.ignore),
    group: changedNames.has(dataSettings.group) ? undefined : dataSettings.group,
  };
  if (role === "group") changes.group = columnNames[0];
  if (role === "label") {
    changes.label = columnNames[0];
    changes.bins = undefined;
    changes["no-label"] = false;
  } else if (labelColumnName.value !== undefined && changedNames.has(labelColumnName.value)) {
    Object.assign(changes, NO_LABEL_SETTINGS);
  }
  updateDataSettings(changes);
}

/** Makes `columnName` the label column, or leaves the table without a label if it is undefined. */
export function setLabelColumn(columnName: string | undefined): void {
  if (columnName) setColumnRoles([columnName], "label");
  else updateDataSettings(NO_LABEL_SETTINGS);
}

/** Applies `changes` that generate a different simulated table. The row overrides are discarded, after confirmation. */
export function regenerateTable(changes: Settings): void {
  if (confirmDiscardOverrides()) setSettings({ ...getPendingSettings(), ...changes, rows: {} });
}

/** Merges `changes` into the generator settings and regenerates the table. */
export function updateGeneratorSettings(changes: GeneratorSettings): void {
  regenerateTable({ make: { ...getPendingSettings().make, ...changes } });
}

/** Sets the seed. A simulated table, other than the painted one, depends on `seed` and is regenerated. */
export function setSeed(seed?: number): void {
  const source = currentTable.value?.source;
  if (source && isGeneratedSource(source) && sampleName.value !== "painted") regenerateTable({ seed });
  else setSettings({ ...getPendingSettings(), seed });
}

/** Shows the lab of one learner in place of the sections, or the sections again if `lab` is undefined. */
export function openLab(lab: Lab | undefined): void {
  updateSettings("page", { lab });
  scrollTo(0, 0);
}
