/** The props of a controlled input. `undefined` means that the value is unset. */
export interface ValueBinding<T> {
  value: T | undefined;
  onChange(value: T | undefined): void;
}
