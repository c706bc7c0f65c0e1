import { render } from "preact";
import { startModelScoreTracking } from "./features/rules/model-scores";
import { App } from "./features/shell/App";
import { startAutosave } from "./state/autosave";
import { startColorSchemeSync } from "./state/color-scheme";
import { startEngine } from "./state/engine-client";
import { prefetchAssets } from "./state/prefetch";
import { startDescribingSelection } from "./state/selection-description";
import { startUrlSync } from "./state/url-sync";
import { downloadWasmModule } from "./utils/wasm";
import initUi from "./wasm/ui";
import uiUrl from "./wasm/ui_bg.wasm?url";

const root = document.getElementById("app") as HTMLElement;

try {
  // The Popover API is the most recent browser feature that the page needs. Without it, all popovers would be visible.
  if (!("popover" in root)) throw new Error("This browser has no popovers.");
  const uiModule = downloadWasmModule(uiUrl, "The ui module could not be loaded.");
  // The page renders without waiting for the engine. If its download fails, the next call retries and shows the error.
  startEngine().catch(() => {});
  await initUi({ module_or_path: await uiModule });
  startColorSchemeSync();
  startModelScoreTracking();
  startDescribingSelection();
  startAutosave();
  startUrlSync();
  prefetchAssets();
  render(<App />, root);
} catch (error) {
  console.error(error);
  render(
    <p role="alert" class="error unsupported">
      Siftmap could not start. It needs WebAssembly with SIMD and module workers, and runs in Chrome and Edge 114,
      Firefox 125, Safari 17 and later versions. If this is one of those, check the connection and reload.
    </p>,
    root,
  );
}
