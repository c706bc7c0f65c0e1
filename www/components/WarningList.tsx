import type { JSX } from "preact";

/** A list of warning messages. Renders nothing if `warnings` is empty or undefined. */
export function WarningList({ warnings }: { warnings: string[] | undefined }): JSX.Element | null {
  if (!warnings?.length) return null;
  return (
    <ul class="warning-list">
      {warnings.map((warning) => (
        <li key={warning}>{warning}</li>
      ))}
    </ul>
  );
}
