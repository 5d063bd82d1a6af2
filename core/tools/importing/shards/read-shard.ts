// One shard's samples, read on a worker thread.
import { deserialize, serialize } from 'node:v8';
import { BoxwoodError, toBoxwoodError, type ErrorData } from '../../../base/errors.ts';
import { batchesOf } from '../../../base/threads/pool.ts';
import { defineTask } from '../../../base/threads/tasks.ts';
import type { NewSample } from '../../../data/datasets/sample.ts';
import { WholeFloat, type PyDict, type PyValue } from '../../../formats/json/python-json.ts';
import type { SourceFlags } from '../format.ts';
import { LeftOutList, type LeftOut } from '../left-out.ts';
import { sampleOfFiles } from '../sample-files.ts';
import { groupMembers, repeatedField, type Departures, type FileGroup } from './grouping.ts';
import { readMembers, type Shard, type ShardFile } from './members.ts';

const SAMPLES_PER_PACKET = 1000;

export interface ShardSamples {
  path: string;
  /** For `unpackSamples`. Objects would take several times the memory while they wait. */
  packets: Uint8Array[];
  /** Bad samples, and last a fault of the shard itself. */
  faults: ErrorData[];
  leftOut: LeftOut[];
  departures: Departures;
}

export const readShard = defineTask(
  import.meta.url,
  'readShard',
  ({ flags, encoding }: { flags: SourceFlags; encoding?: string }) =>
    async (shard: Shard): Promise<ShardSamples> => {
      const files: ShardFile[] = [];
      const leftOut = new LeftOutList();
      const shardFault = await readMembers(shard, files, leftOut, encoding).catch((error: unknown) =>
        toBoxwoodError(error, { path: shard.path }),
      );
      // The last sample before a cut may lack members.
      const lastKey = shardFault ? files.at(-1)?.key : undefined;
      while (lastKey !== undefined && files.at(-1)?.key === lastKey) files.pop();
      if (shardFault && lastKey !== undefined) leftOut.add('at the point where a shard breaks off', `${lastKey}.*`);

      const { groups, departures } = groupMembers(files);
      const faults: ErrorData[] = [];
      const samplesOf = (group: FileGroup): NewSample | [] => {
        try {
          return sampleOfGroup(group, shard, flags);
        } catch (error) {
          faults.push(toBoxwoodError(error, { path: shard.path, key: group.key }).toData());
          return [];
        }
      };
      const packets = Array.from(batchesOf(groups, SAMPLES_PER_PACKET), (batch) => serialize(batch.flatMap(samplesOf)));
      if (shardFault) faults.push(shardFault.toData());
      return { path: shard.path, packets, faults, leftOut: leftOut.entries, departures };
    },
);

function sampleOfGroup({ key, files }: FileGroup, { split }: Shard, flags: SourceFlags): NewSample {
  const repeated = repeatedField(files);
  if (repeated) throw new BoxwoodError('duplicate-key', `the shard holds ${repeated.member.name} twice in a row`);
  const sample = sampleOfFiles(key, files, flags);
  if (split !== undefined && !sample.fields.has('split')) sample.fields.set('split', split);
  return sample;
}

export function unpackSamples(packet: Uint8Array): NewSample[] {
  const samples = deserialize(packet) as NewSample[];
  for (const { fields, texts, boxes = [] } of samples) {
    revived(fields as PyDict);
    for (const part of [...texts, ...boxes]) if (part.fields) revived(part.fields);
  }
  return samples;
}

/** A `WholeFloat` crosses threads as a plain object. */
function revived(value: PyValue): PyValue {
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Uint8Array) return value;
  if (Array.isArray(value)) return value.map(revived);
  if (!(value instanceof Map)) return new WholeFloat(value.value);
  for (const [name, item] of value) if (typeof item === 'object' && item !== null) value.set(name, revived(item));
  return value;
}
