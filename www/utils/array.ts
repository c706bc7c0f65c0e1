/** Returns a copy of `items` in which those that satisfy `predicate` come first. Relative order is preserved. */
export function moveToFront<T>(items: T[], predicate: (item: T) => boolean): T[] {
  return [...items.filter(predicate), ...items.filter((item) => !predicate(item))];
}
