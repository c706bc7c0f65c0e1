import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { openFile } from "../../state/open-table";
import { toggleSelection } from "../../state/selection";

/**
 * Installs the window's listeners: a dropped file or pasted multi-line text opens as a table, and Escape clears the
 * selection. Returns whether a file is being dragged over the window.
 */
export function useGlobalInput(): boolean {
  const isDraggingFile = useSignal(false);
  useEffect(() => {
    addEventListener("dragover", (event) => {
      isDraggingFile.value = event.dataTransfer?.types.includes("Files") ?? false;
      if (isDraggingFile.value) event.preventDefault();
    });
    addEventListener("dragleave", (event) => {
      const hasLeftWindow = event.relatedTarget === null;
      if (hasLeftWindow) isDraggingFile.value = false;
    });
    addEventListener("drop", (event) => {
      const file = event.dataTransfer?.files[0];
      isDraggingFile.value = false;
      if (!file) return;
      event.preventDefault();
      void openFile(file);
    });
    addEventListener("paste", (event) => {
      const text = event.clipboardData?.getData("text/plain") ?? "";
      const isTextInput = event.target instanceof Element && event.target.matches("textarea, input:not([type=file])");
      if (text.trim().includes("\n") && !isTextInput) void openFile(new File([text], "pasted"));
    });
    addEventListener("keydown", (event) => {
      if (event.key === "Escape") toggleSelection("empty");
    });
  }, []);
  return isDraggingFile.value;
}
