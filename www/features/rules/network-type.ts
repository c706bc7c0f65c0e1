// The type of network that results from the enabled node shapes.

import { resolvedSettings } from "../../state/signals";

export const CRISP_NETWORK = "Crisp rules";
const MIXED_NETWORK = "Mixed shapes";
export const NETWORK_TYPES = [CRISP_NETWORK, MIXED_NETWORK] as const;

export function getNetworkType(): (typeof NETWORK_TYPES)[number] {
  return resolvedSettings.value.shapes.join() === "rectangular" ? CRISP_NETWORK : MIXED_NETWORK;
}
