/** The width that most rows have: the earliest in a tie, and 0 for no rows. */
export function commonest(widths: number[]): number {
  return [...Map.groupBy(widths, (width) => width)].sort(([, a], [, b]) => b.length - a.length).at(0)?.[0] ?? 0;
}
