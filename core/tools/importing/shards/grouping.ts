// Which members of a shard are one sample. WebDataset takes adjacent members with one key, which fails silently on a tar
// that was packed in no order, and on ids with a dot.
import type { ShardFile } from './members.ts';

/** More photos than this under one key are no views of one thing: Kaggle's `cat.0.jpg`, `cat.1.jpg`, … */
const MOST_PHOTOS_OF_A_SAMPLE = 16;

export interface FileGroup {
  key: string;
  files: ShardFile[];
}

/** The keys for which the result differs from what WebDataset's own reader gives. */
export interface Departures {
  scattered: string[];
  dotted: string[];
}

export function groupMembers(files: readonly ShardFile[]): { groups: FileGroup[]; departures: Departures } {
  const departures: Departures = { scattered: [], dotted: [] };
  const joined = joinScattered(adjacentRuns(files), departures.scattered);
  const hasDots = files.some(({ member }) => member.field.includes('.'));
  return { groups: hasDots ? splitDotted(joined, departures.dotted) : joined, departures };
}

function adjacentRuns(files: readonly ShardFile[]): FileGroup[] {
  const runs: FileGroup[] = [];
  for (const file of files) {
    if (runs.at(-1)?.key === file.key) runs.at(-1)?.files.push(file);
    else runs.push({ key: file.key, files: [file] });
  }
  return runs;
}

export function repeatedField(files: readonly ShardFile[]): ShardFile | undefined {
  const fields = new Set<string>();
  return files.find(({ member }) => fields.size === fields.add(member.field).size);
}

/** Runs with one key are one sample if no field comes twice. Otherwise the key repeats, and each stays a sample. */
function joinScattered(runs: FileGroup[], scattered: string[]): FileGroup[] {
  const byKey = Map.groupBy(runs, ({ key }) => key);
  if (byKey.size === runs.length) return runs;
  const absorbed = new Set<FileGroup>();
  for (const [key, [first, ...later]] of byKey) {
    const files = [first, ...later].flatMap((run) => run.files);
    if (later.length === 0 || repeatedField(files)) continue;
    first.files = files;
    for (const run of later) absorbed.add(run);
    scattered.push(key);
  }
  return runs.filter((run) => !absorbed.has(run));
}

/** `seg` of `a.seg.png`, and nothing of `a.png` or `a.png.txt`. */
function middleOf({ key, member }: ShardFile, photos: ReadonlySet<string>): string {
  const stem = member.name.slice(0, member.name.lastIndexOf('.'));
  return (photos.has(stem) ? stem.slice(0, stem.lastIndexOf('.')) : stem).slice(key.length);
}

/**
 * `a.rf.12.jpg` with `a.rf.12.txt` is a sample whose id has dots. `a.jpg` with `a.seg.png` is one sample with two
 * photos: there the same middle part comes with other keys too, or the photos do not each have the same other files.
 */
function splitDotted(groups: FileGroup[], dotted: string[]): FileGroup[] {
  const partsOf = groups.map(({ files }) => {
    const photos = new Set(files.filter(({ role }) => role === 'photo').map(({ member }) => member.name));
    return Map.groupBy(files, (file) => middleOf(file, photos));
  });
  const uses = Map.groupBy(
    partsOf.flatMap((parts) => [...parts.keys()]),
    (middle) => middle,
  );
  return groups.flatMap((group, index) => {
    const parts = [...partsOf[index]];
    const othersOf = (files: ShardFile[]): string =>
      files
        .map(({ role }) => (role === 'photo' ? '' : role))
        .sort()
        .join('');
    const others = othersOf(parts[0][1]);
    const hasPhoto = ([, files]: (typeof parts)[number]): boolean => files.some(({ role }) => role === 'photo');
    const areAlike = parts.every((part) => hasPhoto(part) && othersOf(part[1]) === others);
    const areOwn = parts.every(([middle]) => middle === '' || uses.get(middle)?.length === 1);
    const areSamples =
      parts.filter(hasPhoto).length > MOST_PHOTOS_OF_A_SAMPLE
        ? parts.every(hasPhoto) || !parts.some(([middle]) => middle === '')
        : areAlike && (areOwn || (parts.length > 1 && others !== ''));
    if (!areSamples || parts.every(([middle]) => middle === '')) return group;
    return parts.map(([middle, files]) => {
      const key = group.key + middle;
      if (middle !== '') dotted.push(key);
      return { key, files };
    });
  });
}
