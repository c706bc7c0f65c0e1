import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { IS_EMBEDDED } from "../utils/embedding";

interface AlertProps {
  message?: string;
  /** Controls for correcting the error, rendered below `message`. */
  children?: ComponentChildren;
}

/** An error message that scrolls into view, and that screen readers announce. Renders nothing if `message` is empty or undefined. */
export function Alert({ message, children }: AlertProps): JSX.Element | null {
  const containerRef = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!IS_EMBEDDED || document.hasFocus()) containerRef.current?.scrollIntoView({ block: "nearest" });
  }, [message]);
  if (!message) return null;
  return (
    <div ref={containerRef} class="error">
      <p role="alert">{message}</p>
      {children}
    </div>
  );
}
