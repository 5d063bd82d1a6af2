import { statSync } from 'node:fs';
import { basename, relative } from 'node:path';
import { chooseFiles } from '../../data/tfrecords/choose-files.ts';
import { periodFolders } from '../../data/tfrecords/periods.ts';

const DATED = /(?:^|\/)(\d{4}\/(?:0\d|1[0-2])\/[0-3]\d)(?:\/([01]\d|2[0-3]))?\/[^/]+$/;
const MAX_PERIODS = 100_000;

export interface Timeline {
  unit: 'hour' | 'day' | 'file';
  /** In order. One without files is a gap. */
  slots: { label: string; files: string[]; bytes: number }[];
}

/** Every hour or day from the first dated folder to the last; or, without dates, the files and their missing shards. */
export function recordTimeline(path: string): Timeline {
  const { files, missing } = chooseFiles({ sources: [path] });
  const slot = (label: string, own: string[]): Timeline['slots'][number] => ({
    label,
    files: own,
    bytes: own.reduce((sum, file) => sum + statSync(file).size, 0),
  });
  const dates = files.map((file) => DATED.exec(file));
  const isHourly = dates.every((date) => date?.[2]);
  const periods = dates.map((date) => (isHourly ? `${date?.[1]}/${date?.[2]}` : (date?.[1] ?? '')));
  const [first, last] = [periods[0], periods[periods.length - 1]];
  const timeOf = (period: string): number =>
    Date.parse(`${period.slice(0, 10).replaceAll('/', '-')}T${period.slice(11) || '00'}:00Z`);
  const steps = (timeOf(last) - timeOf(first)) / ((isHourly ? 1 : 24) * 3600_000);
  if (dates.every(Boolean) && steps > 0 && steps < MAX_PERIODS) {
    const byPeriod = Map.groupBy(files, (_, index) => periods[index]);
    const labels = [...periodFolders(last, isHourly ? 'hours' : 'days', steps), last];
    return { unit: isHourly ? 'hour' : 'day', slots: labels.map((label) => slot(label, byPeriod.get(label) ?? [])) };
  }
  const absent = new Set(missing);
  const slots = [...files, ...missing]
    .sort()
    .map((file) => slot(relative(path, file) || basename(file), absent.has(file) ? [] : [file]));
  return { unit: 'file', slots };
}
