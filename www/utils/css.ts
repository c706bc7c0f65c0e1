/** Returns a `class` attribute value with the truthy entries of `cssClasses`. */
export function joinCssClasses(...cssClasses: (string | false | undefined)[]): string {
  return cssClasses.filter(Boolean).join(" ");
}
