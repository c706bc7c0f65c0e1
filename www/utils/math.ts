/** Limits `value` to the range from `min` to `max`. Returns `max` if `max` is less than `min`. */
export function clamp(value: number, min: number, max: number): number {
  return Math.min(Math.max(value, min), max);
}
