import { currentTable, setError } from "../../state/signals";
import { IS_EMBEDDED } from "../../utils/embedding";

/** Lifetime of the object URL. The browser reads it asynchronously, after the click. */
const OBJECT_URL_LIFETIME_MS = 60_000;

/** Downloads `contents` as `BASE-suffix`, where BASE is `sourceName` without its extension. */
export function downloadFile(
  suffix: string,
  contents: Blob | string,
  sourceName = currentTable.value?.source.name,
): void {
  const baseName = (sourceName ?? "siftmap").replace(/\.\w+$/, "");
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(new Blob([contents]));
  anchor.download = `${baseName}-${suffix}`;
  anchor.click();
  // A sandboxed frame can block a download without any event.
  if (IS_EMBEDDED)
    setError("toolbar", "If no file arrives, this course page blocks downloads. Use “Open in a new tab”.");
  setTimeout(() => URL.revokeObjectURL(anchor.href), OBJECT_URL_LIFETIME_MS);
}
