import type { ComponentChildren, JSX } from "preact";

interface DisclosureProps {
  title: string;
  children: ComponentChildren;
}

/** A collapsible section, initially collapsed. `children` are rendered in both states. */
export function Disclosure({ title, children }: DisclosureProps): JSX.Element {
  return (
    <details>
      <summary>{title}</summary>
      <div>{children}</div>
    </details>
  );
}
