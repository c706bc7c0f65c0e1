/** Returns whether `a` and `b` have the same JSON serialization. The order of object keys is significant. */
export function isJsonEqual(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
