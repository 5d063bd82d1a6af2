// The split that a path names, by the words that Hugging Face's `datasets` looks for.

const SPLIT_WORDS = {
  train: 'train|training',
  validation: 'validation|valid|dev|val',
  test: 'test|testing|eval|evaluation',
};

const SPLITS = Object.entries(SPLIT_WORDS).map(
  ([split, words]) => [split, new RegExp(`(^|[-._ /\\d])(${words})($|[-._ /\\d])`)] as const,
);

/** `path` is relative to the source's folder. Undefined unless it names exactly one split. */
export function splitNamedBy(path: string): string | undefined {
  const named = SPLITS.filter(([, pattern]) => pattern.test(path));
  return named.length === 1 ? named[0][0] : undefined;
}

/** The split of each path, if every one names a split and they do not all name the same. */
export function splitsNamedBy(paths: readonly string[]): string[] | undefined {
  const splits = paths.map(splitNamedBy);
  return new Set(splits).size > 1 && splits.every((split) => split !== undefined) ? splits : undefined;
}
