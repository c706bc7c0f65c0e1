import type { ComponentChildren } from "preact";
import { isControlVisible } from "../../state/signals";
import type { Control } from "../../wasm/ui";

/** Renders `children` unless the link's `hide` setting lists `name`. */
export function HideableControl({ name, children }: { name: Control; children: ComponentChildren }): ComponentChildren {
  return isControlVisible(name) && children;
}
