// The dated folders of a window in time. Times have no zone and are computed in UTC, so no hour is skipped or doubled.
import { BoxwoodError } from '../../base/errors.ts';

const HOUR_MS = 3600_000;
const TIME = /^(\d{4})[/-](\d\d?)[/-](\d\d?)(?:[/T ](\d\d?)(?::00){0,2}(Z|[+-]\d\d(?::?00)?)?)?\/?$/;

/** `YYYY/MM/DD/HH` or `YYYY/MM/DD` for each period, oldest first. The period that starts at `end` is left out. */
export function periodFolders(end: string, unit: 'hours' | 'days', count: number): string[] {
  const step = unit === 'hours' ? HOUR_MS : 24 * HOUR_MS;
  const endMs = parseTime(end);
  if (endMs % step !== 0) throw new BoxwoodError('usage', `--days needs an --end at midnight UTC (got "${end}")`);
  return Array.from({ length: count }, (_, index) =>
    new Date(endMs - (count - index) * step)
      .toISOString()
      .slice(0, unit === 'hours' ? 13 : 10)
      .replace(/[-T]/g, '/'),
  );
}

function parseTime(text: string): number {
  const [, year, month, day, hour = '0', zone = 'Z'] = TIME.exec(text.trim()) ?? [];
  const time = new Date(Date.UTC(Number(year), Number(month) - 1, Number(day), Number(hour)));
  // Date.UTC would carry 30 February over into March.
  if (time.getUTCMonth() !== Number(month) - 1 || time.getUTCDate() !== Number(day)) {
    throw new BoxwoodError(
      'usage',
      `--end must be a whole hour such as 2023/03/01/02 or 2023-03-01T02:00 (got "${text}")`,
    );
  }
  return time.getTime() - (zone === 'Z' ? 0 : Number(zone.slice(0, 3))) * HOUR_MS;
}
