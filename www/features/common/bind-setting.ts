import type { ValueBinding } from "../../components/value-binding";
import { type GroupSettings, type SettingsGroup, updateSettings } from "../../state/settings-actions";
import { settings, settingsWithoutThreshold } from "../../state/signals";

/** Returns the props that bind an input to the setting `key` of `group`. */
export function bindSetting<G extends SettingsGroup, K extends keyof GroupSettings<G>>(
  group: G,
  key: K,
): ValueBinding<NonNullable<GroupSettings<G>[K]>> {
  // Only the threshold's own input re-renders during a threshold drag.
  const settingsSignal = key === "threshold" ? settings : settingsWithoutThreshold;
  const groupSettings = settingsSignal.value[group] as Pick<GroupSettings<G>, K> | undefined;
  return {
    value: groupSettings?.[key] ?? undefined,
    onChange: (value) => updateSettings(group, { [key]: value } as GroupSettings<G>),
  };
}
