// A field of a text's record, as a person would write it. The window imports this.

/** VQA's ten answers become `yes ×7, no ×3`, and its target `3: 0.9, 17: 0.3`. */
export function readableValue(value: unknown): string {
  if (value === null || value === undefined) return '–';
  if (typeof value === 'number') return String(Number.isInteger(value) ? value : Number(value.toPrecision(6)));
  if (typeof value !== 'object') return String(value as string);
  if (Array.isArray(value)) {
    const answers = value.map((each: { answer?: unknown } | null) => each?.answer);
    if (answers.length === 0 || answers.some((answer) => typeof answer !== 'string')) {
      return value.map(nested).join(', ') || '–';
    }
    return [...Map.groupBy(answers as string[], (answer) => answer)]
      .sort(([, a], [, b]) => b.length - a.length)
      .map(([answer, { length }]) => (length > 1 ? `${answer} ×${length}` : answer))
      .join(', ');
  }
  const { labels, scores, ...others } = value as Record<string, unknown>;
  if (Array.isArray(labels) && Array.isArray(scores) && Object.keys(others).length === 0) {
    return labels.map((label, place) => `label ${nested(label)}: ${nested(scores[place])}`).join(', ') || '–';
  }
  return Object.entries(value)
    .map(([name, each]) => `${name}: ${nested(each)}`)
    .join(', ');
}

function nested(value: unknown): string {
  return typeof value === 'object' && value !== null ? `(${readableValue(value)})` : readableValue(value);
}
