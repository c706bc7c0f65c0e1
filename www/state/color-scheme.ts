import { signal } from "@preact/signals";

export const isDarkMode = signal(false);

/** Keeps `isDarkMode` equal to the system's color scheme. */
export function startColorSchemeSync(): void {
  const darkQuery = matchMedia("(prefers-color-scheme: dark)");
  isDarkMode.value = darkQuery.matches;
  darkQuery.addEventListener("change", () => {
    isDarkMode.value = darkQuery.matches;
  });
}
