import { useSignal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { useId, useRef } from "preact/hooks";
import { joinCssClasses } from "../utils/css";

interface PopoverProps {
  /** The text of the button, and the accessible name of the popover. */
  label: string;
  /** Space-separated CSS classes of the button. */
  buttonVariant?: string;
  /** Width of the popover; undefined for the default width. */
  size?: "menu" | "wide";
  disabled?: boolean;
  /** Renders the contents. Called only while the popover is open. */
  children(closePopover: () => void): ComponentChildren;
}

/** A button and the native popover that it toggles. */
export function Popover({ label, buttonVariant, size, disabled, children }: PopoverProps): JSX.Element {
  const popoverId = useId();
  const popoverRef = useRef<HTMLDivElement>(null);
  const isOpen = useSignal(false);
  const handleBeforeToggle = (event: ToggleEvent): void => {
    isOpen.value = event.newState === "open";
  };
  const closePopover = (): void => popoverRef.current?.hidePopover();
  return (
    <>
      <button type="button" class={buttonVariant} popovertarget={popoverId} disabled={disabled}>
        {label}
      </button>
      <div
        ref={popoverRef}
        id={popoverId}
        popover="auto"
        role="dialog"
        aria-label={label}
        class={joinCssClasses("popover", size)}
        onBeforeToggle={handleBeforeToggle}
      >
        {isOpen.value && children(closePopover)}
      </div>
    </>
  );
}
