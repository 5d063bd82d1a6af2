/** To so many significant digits, without trailing zeros. A whole number stays as it is, since it may be an id. */
export function rounded(value: number, digits = 3): string {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(digits)));
}
