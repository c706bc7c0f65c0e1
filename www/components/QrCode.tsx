import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";

/** Width of the blank margin, in modules (the squares of a QR code). The QR specification requires 4. */
const QUIET_ZONE_MODULES = 4;

/** The QR code of `url`. It is blank until the encoder, which is imported on demand, has loaded. */
export function QrCode({ url }: { url: string }): JSX.Element {
  const modules = useSignal<boolean[][]>([]);
  useEffect(() => {
    void import("uqr").then(({ encode }) => {
      modules.value = encode(url, { border: QUIET_ZONE_MODULES }).data;
    });
  }, [url]);
  const size = modules.value.length;
  return (
    <svg
      class="qr-code"
      role="img"
      aria-label="QR code of the link"
      viewBox={`0 0 ${size} ${size}`}
      shape-rendering="crispEdges"
    >
      <path d={toSvgPath(modules.value)} />
    </svg>
  );
}

/** Returns SVG path data with a unit square at each position where `modules[y][x]` is true. */
function toSvgPath(modules: boolean[][]): string {
  let path = "";
  for (const [y, row] of modules.entries()) {
    for (const [x, isDark] of row.entries()) {
      if (isDark) path += `M${x} ${y}h1v1h-1z`;
    }
  }
  return path;
}
