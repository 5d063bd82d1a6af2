// How numbers and lists read, in the terminal and in the window.

/** Not `Intl.NumberFormat`, whose first use would add 17 ms to every command. */
export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** `1 image`, `2,048 images`. */
export function counted(count: number, singular: string, plural = `${singular}s`): string {
  return `${formatCount(count)} ${count === 1 ? singular : plural}`;
}

export function formatBytes(bytes: number): string {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  const value = bytes / 1024 ** power;
  const decimals = power === 0 || value >= 100 ? 0 : value >= 10 ? 1 : 2;
  return `${value.toFixed(decimals)} ${units[power]}`;
}

export function formatShare(share: number): string {
  return share > 0 && share < 0.001 ? '<0.1%' : `${(share * 100).toFixed(1)}%`;
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`;
  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 60) return `${(milliseconds / 1000).toFixed(seconds < 10 ? 1 : 0)} s`;
  const twoDigits = (value: number): string => String(value).padStart(2, '0');
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes} min ${twoDigits(seconds % 60)} s`;
  return `${Math.floor(minutes / 60)} h ${twoDigits(minutes % 60)} min`;
}

/** `float16 [36, 2048]`. */
export function formatArrayType({ dtype, shape }: { dtype: string; shape: number[] }): string {
  return `${dtype} [${shape.join(', ')}]`;
}

/** The first few items, and how many more there are. */
export function someOf(items: readonly string[], shown = 5, total = items.length): string {
  const rest = total - shown;
  return items.slice(0, shown).join(', ') + (rest > 0 ? ` and ${formatCount(rest)} more` : '');
}

/** Aligned columns. A column whose cells below the first all start with a number is aligned right. */
export function formatTable(rows: readonly (readonly string[])[]): string {
  const columns = (rows[0] ?? []).map((_, column) => ({
    width: rows.reduce((widest, row) => Math.max(widest, row[column].length), 0),
    numeric:
      rows.length > 1 && rows.slice(1).every((row) => /^[-<]?\d[\d,.]*(%|\u00d7| \w+)?$|^\u2013$/.test(row[column])),
  }));
  const pad = (cell: string, column: number): string =>
    columns[column].numeric ? cell.padStart(columns[column].width) : cell.padEnd(columns[column].width);
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

/** Labels and values, one pair a line. Pairs without a value are left out. */
export function formatFacts(facts: readonly (readonly [string, string | undefined])[]): string {
  const present = facts.filter(([, value]) => value !== undefined);
  const width = Math.max(...present.map(([label]) => label.length));
  const hanging = `\n${' '.repeat(width + 2)}`;
  return present.map(([label, value]) => `${label.padEnd(width)}  ${value?.replaceAll('\n', hanging)}`).join('\n');
}
