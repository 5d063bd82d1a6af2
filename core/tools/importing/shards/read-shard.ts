// Lists and groups one shard's members, on a worker thread.
import { toBoxwoodError, type ErrorData } from '../../../base/errors.ts';
import { defineTask } from '../../../base/threads/tasks.ts';
import { LeftOutList, type LeftOut } from '../left-out.ts';
import { roleOf } from '../sample-files.ts';
import { groupMembers, type Departures, type FileGroup } from './grouping.ts';
import { readMembers, type Shard, type ShardFile } from './members.ts';

export interface ShardListing {
  shard: Shard;
  /** For `unpackGroups`. Strings and numbers cross threads several times as fast as objects. */
  packed: { texts: string; numbers: Float64Array };
  /** What stopped the reading. The samples before it are whole. */
  fault?: ErrorData;
  leftOut: LeftOut[];
  departures: Departures;
}

export const readShard = defineTask(
  import.meta.url,
  'readShard',
  (encoding: string | undefined) =>
    async (shard: Shard): Promise<ShardListing> => {
      const files: ShardFile[] = [];
      const leftOut = new LeftOutList();
      let fault: ErrorData | undefined;
      try {
        await readMembers(shard, files, leftOut, encoding);
      } catch (error) {
        fault = toBoxwoodError(error, { path: shard.path }).toData();
        // The last sample before a cut may lack members.
        const lastKey = files.at(-1)?.key;
        if (lastKey !== undefined) leftOut.add('at the point where a shard breaks off', `${lastKey}.*`);
        while (files.length > 0 && files.at(-1)?.key === lastKey) files.pop();
      }
      const { groups, departures } = groupMembers(files);
      return { shard, packed: packGroups(groups), fault, leftOut: leftOut.entries, departures };
    },
);

/** For each group its key's length and its number of files; for each file its offset, size and two lengths. */
function packGroups(groups: FileGroup[]): ShardListing['packed'] {
  const texts: string[] = [];
  const numbers: number[] = [];
  for (const { key, files } of groups) {
    numbers.push(key.length, files.length);
    for (const { member, content = '' } of files) {
      numbers.push(member.offset ?? 0, member.size ?? 0, member.name.length, content.length);
      texts.push(member.name, content);
    }
  }
  return { texts: texts.join(''), numbers: Float64Array.from(numbers) };
}

export function* unpackGroups({
  shard: { container },
  packed: { texts, numbers },
}: ShardListing): Generator<FileGroup> {
  let start = 0;
  const nextText = (length: number): string => texts.slice(start, (start += length));
  for (let at = 0; at < numbers.length;) {
    const key = texts.slice(start, start + numbers[at++]);
    const files: ShardFile[] = [];
    for (let left = numbers[at++]; left > 0; left--, at += 4) {
      const name = nextText(numbers[at + 2]);
      const field = name.slice(key.length + 1).toLowerCase();
      const member = { name, container, field, offset: numbers[at], size: numbers[at + 1] };
      files.push({ key, role: roleOf(field), member, content: nextText(numbers[at + 3]) });
    }
    yield { key, files };
  }
}
