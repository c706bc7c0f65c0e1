import type { ComponentChildren, JSX } from "preact";

interface DataTableProps {
  /** The accessible name of the scroll container. */
  label: string;
  columnHeaders: ComponentChildren[];
  /** The `<tr>` elements of the body. */
  children: ComponentChildren;
}

/** A table in a focusable container, which scrolls horizontally if the table overflows it. */
export function DataTable({ label, columnHeaders, children }: DataTableProps): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a scroll container must be focusable to scroll by keyboard
    <section class="scroll-container" aria-label={label} tabIndex={0}>
      <table class="data-table">
        <thead>
          <tr>
            {columnHeaders.map((header) => (
              <th scope="col" key={header}>
                {header}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </section>
  );
}
