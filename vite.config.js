import { VitePWA } from "vite-plugin-pwa";
import { renderManual } from "./tools/manual.js";

/** Size limit of a file in the service worker's precache. Must exceed the size of the largest WASM module. */
const MAX_PRECACHED_FILE_BYTES = 10_000_000;

export default {
  // Relative URLs, so that the site works under any path.
  base: "./",
  build: { assetsInlineLimit: 0, modulePreload: { polyfill: false } },
  worker: { format: "es" },
  plugins: [
    renderManual(),
    VitePWA({
      injectRegister: false,
      manifest: false,
      workbox: {
        globPatterns: ["**/*"],
        maximumFileSizeToCacheInBytes: MAX_PRECACHED_FILE_BYTES,
        navigateFallback: null,
        // The first visit's tab needs the cache too, without a reload.
        clientsClaim: true,
        ignoreURLParametersMatching: [/./],
        // Tabs of the previous build still load its files on demand; www/state/prefetch.ts fills this cache.
        runtimeCaching: [
          { urlPattern: /\/assets\//, handler: "CacheFirst", options: { cacheName: "siftmap-previous-build" } },
        ],
        inlineWorkboxRuntime: true,
      },
    }),
  ],
};
