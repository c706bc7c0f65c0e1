import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { isBusy } from "../../state/scheduler";

/**
 * Returns a draft of `committedValue` and its setter. The draft updates immediately; `onCommit` receives its latest
 * value whenever the scheduler is idle.
 */
export function useDraft<T>(committedValue: T, onCommit: (value: T) => void): [T, (value: T) => void] {
  const draft = useSignal<{ value: T } | undefined>(undefined);
  const lastCommitRef = useRef<T>(committedValue);
  useEffect(() => {
    if (isBusy.value || !draft.value || draft.value.value === lastCommitRef.current) return;
    lastCommitRef.current = draft.value.value;
    onCommit(lastCommitRef.current);
  });
  // An external change of `committedValue`, such as a history navigation, discards the draft.
  useEffect(() => {
    if (committedValue === lastCommitRef.current) return;
    draft.value = undefined;
    lastCommitRef.current = committedValue;
  }, [committedValue]);
  // Back discards a draft that was never committed.
  useEffect(() => {
    const discardDraft = (): void => {
      draft.value = undefined;
      lastCommitRef.current = committedValue;
    };
    addEventListener("popstate", discardDraft);
    return () => removeEventListener("popstate", discardDraft);
  }, [committedValue]);
  // Subscribes the component to `isBusy`, so that the first effect runs when the scheduler becomes idle.
  void isBusy.value;
  const setDraft = (value: T): void => {
    draft.value = { value };
  };
  return [draft.value ? draft.value.value : committedValue, setDraft];
}
