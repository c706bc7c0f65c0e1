import type { ComponentChildren, JSX } from "preact";

interface ButtonProps {
  /** Space-separated CSS classes, such as `primary` or `link`. */
  variant?: string;
  disabled?: boolean;
  /** The `aria-pressed` state of a toggle button; undefined for any other button. */
  pressed?: boolean;
  /** Called without the event, so that a function with optional parameters can be passed directly. */
  onClick(): void;
  children: ComponentChildren;
}

export function Button({ variant, disabled, pressed, onClick, children }: ButtonProps): JSX.Element {
  return (
    <button type="button" class={variant} disabled={disabled} aria-pressed={pressed} onClick={() => onClick()}>
      {children}
    </button>
  );
}
