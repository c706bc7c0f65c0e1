// Caches the application for offline use, after the first results have been computed.

import { effect, signal } from "@preact/signals";
import { Workbox } from "workbox-window";
import { isEngineLoading } from "./engine-client";
import { isBusy } from "./scheduler";

/** Idle time before the service worker is registered. Its downloads would otherwise delay the first results. */
const PREFETCH_IDLE_MS = 1500;

/** Must equal the name of the runtime cache in vite.config.js. */
const PREVIOUS_BUILD_CACHE = "siftmap-previous-build";

/** Activates a newer build and reloads; undefined if none is waiting. Until then, the tab keeps its current files. */
export const applyAppUpdate = signal<(() => void) | undefined>(undefined);

/** Registers the service worker, which downloads all assets, once the page is idle. */
export function prefetchAssets(): void {
  runWhenIdle(PREFETCH_IDLE_MS, () => {
    // Plain HTTP and sandboxed frames have no service worker. The page works without one, while it is online.
    registerServiceWorker().catch(() => {});
  });
}

async function registerServiceWorker(): Promise<void> {
  const workbox = new Workbox("sw.js");
  workbox.addEventListener("waiting", () => {
    applyAppUpdate.value = () => void activateUpdate(workbox);
  });
  await workbox.register();
}

/** Activates the waiting build, and reloads this tab only. */
async function activateUpdate(workbox: Workbox): Promise<void> {
  const registration = await navigator.serviceWorker.getRegistration();
  if (!registration?.waiting) {
    location.reload();
    return;
  }
  await preserveAssets();
  navigator.serviceWorker.addEventListener("controllerchange", () => location.reload());
  workbox.messageSkipWaiting();
}

/** Copies the cached assets to a cache that the activation does not prune, because other tabs may still need them. */
async function preserveAssets(): Promise<void> {
  await caches.delete(PREVIOUS_BUILD_CACHE);
  const precacheNames = (await caches.keys()).filter(
    (name) => name.includes("precache") && name.endsWith(new URL(".", location.href).href),
  );
  const target = await caches.open(PREVIOUS_BUILD_CACHE);
  for (const name of precacheNames) {
    const precache = await caches.open(name);
    for (const request of await precache.keys()) {
      const response = await precache.match(request);
      if (response) await target.put(request, response);
    }
  }
}

/** Calls `callback` once, when the engine has been neither loading nor busy for `idleMs`. */
function runWhenIdle(idleMs: number, callback: () => void): void {
  const disposeEffect = effect(() => {
    if (isBusy.value || isEngineLoading.value) return;
    const timer = setTimeout(() => {
      disposeEffect();
      callback();
    }, idleMs);
    return () => clearTimeout(timer);
  });
}
