// WebDataset shards: `KEY.jpg`, `KEY.txt` and `KEY.json` for each sample, and `sizes.json` for open_clip.
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { someOf } from '../../base/wording.ts';
import { jsonText } from '../../data/datasets/field-values.ts';
import type { Sample } from '../../data/datasets/sample.ts';
import { sampleStorer, STORED_PARTS } from '../../data/datasets/stored-sample.ts';
import { encodeTarMembers, LONGEST_MEMBER_NAME, TAR_END, type TarMember } from '../../formats/archives/ustar.ts';
import { isNpy, readNpyHeader } from '../../formats/arrays/npy.ts';
import { memorySource } from '../../formats/bytes/byte-source.ts';
import type { PyDict } from '../../formats/json/python-json.ts';
import { commonType, type Columns, type ColumnType } from './column-types.ts';
import type { ExportFormat, LoadedFile, LoadedSample } from './format.ts';
import { framedFile } from './framed-file.ts';
import { layOutRecords } from './record-layout.ts';

const LONGEST_FIELD = 35;
const LONGEST_KEY = LONGEST_MEMBER_NAME - LONGEST_FIELD - 1;
/** A reader cuts the key at a dot, and skips some names that start with two underscores. */
const SAFE_KEY = new RegExp(`^(?!__)[\\w-]{1,${LONGEST_KEY}}$`);
/** `datasets` decodes these by their extension, into values whose type is not known here. */
const DECODED_BY_DATASETS =
  /(^|\.)(txt|text|transcript|cls2?|index|inx|id|jso?n|ten|tb|mp|msg|np[yz]|cbor|pth)(\.(gz|bz2|xz|zst|lz4))?$/;
const NPY_TYPES: Record<string, ColumnType> = { f: 'float64', i: 'int64', u: 'int64', b: 'bool' };

export const webdataset: ExportFormat<Uint8Array> = {
  title: 'WebDataset shards',
  obeys: ['shardSize'],
  defaultShardSize: { samples: 10_000 },
  batchBytes: 2 << 20,
  carriesExtras: true,
  plan: async (chosen, _flags, context) => ({
    layout: await layOutRecords(chosen, { isTable: false, holdsBytes: false }, context),
  }),
  fileName: (split, shard) => `${split}-${String(shard).padStart(6, '0')}.tar`,
  dataFiles: (split) => `${split}-*.tar`,

  encoder({ layout }) {
    const recordOf = sampleStorer(layout);
    const hasText = layout.parts.includes('texts');
    return (samples) => {
      const members: TarMember[] = [];
      const seen: Columns = new Map();
      for (const loaded of samples) {
        const { sample } = loaded;
        const key = keyOf(sample);
        for (const [field, { bytes, type }] of filesOf(loaded)) {
          members.push({ name: `${key}.${field}`, bytes });
          seen.set(field, commonType(seen.get(field) ?? 'null', type));
        }
        // An empty one for a sample without text, since readers want the same members in every sample.
        if (hasText) members.push({ name: `${key}.txt`, bytes: Buffer.from(STORED_PARTS.text(sample) ?? '') });
        members.push({ name: `${key}.json`, bytes: Buffer.from(jsonText(recordOf(sample) as PyDict)) });
      }
      return { payload: encodeTarMembers(members), seen };
    };
  },

  open: (path) => framedFile(path, { end: TAR_END }),

  finish({ splits, seen }, { folder, layout }, { survey }) {
    const sizes = splits.flatMap(({ files }) => files.map(({ name, count }) => [name, count]));
    writeFileSync(join(folder, 'sizes.json'), `${JSON.stringify(Object.fromEntries(sizes), null, 2)}\n`);
    const untyped = [...seen].flatMap(([field, type]) => (type === 'json' ? field : []));
    const features: Columns = new Map([...seen].filter(([field]) => !untyped.includes(field)));
    if (layout.parts.includes('texts')) features.set('txt', 'string');
    features.set('json', { struct: layout.columns }).set('__key__', 'string').set('__url__', 'string');
    const firstPhotos = [...seen].flatMap(([field, type]) => (type === 'image' && !field.includes('.') ? field : []));
    const notes = [
      firstPhotos.length > 1 &&
        `The photos are of several types (${firstPhotos.join(', ')}). "datasets" needs this folder's README.md to load them all.`,
      survey.laterCaptions > 0 &&
        'Some samples have several texts. "txt" holds the first, and "texts" in the JSON all.',
      untyped.length > 0 &&
        `The shards also hold ${someOf(untyped)}, which "webdataset" reads and "datasets" leaves out.`,
    ];
    return { features, notes: notes.filter((note) => note !== false) };
  },
};

/** No safe id has a `~`, so the row makes every other key unique. */
function keyOf({ id, row }: Sample): string {
  if (SAFE_KEY.test(id)) return id;
  const stem = id.replace(/[^\w-]+/g, '_').slice(-(LONGEST_KEY - '~4294967295'.length));
  return `${stem.replace(/^_+/, '')}~${row}`;
}

/** By field. The first photo is `jpg` and the next `2.jpg`, unless a shard called them `left.jpg` or the like. */
function filesOf({ photos, extras }: LoadedSample): Map<string, { bytes: Buffer; type: ColumnType }> {
  const files = new Map<string, { bytes: Buffer; type: ColumnType }>();
  const freeField = (wanted: string): string => {
    const plain = wanted.toLowerCase().replace(/[^\w.-]+/g, '_');
    const safe = plain.slice(-(LONGEST_FIELD - 6)).replace(/^[_.]+/, '') || 'bin';
    let field = safe;
    for (let turn = 2; files.has(field) || field === 'txt' || field === 'json'; turn++) field = `${turn}.${safe}`;
    return field;
  };
  for (const [position, { member, bytes, extension }] of photos.entries()) {
    const ownStem = photos.length > 1 && member.name.toLowerCase().endsWith(`.${member.field}`);
    const stem = (ownStem && /^.+\./.exec(member.field ?? '')?.[0]) || (position > 0 ? `${position + 1}.` : '');
    files.set(stem ? freeField(stem + extension) : extension, { bytes, type: 'image' });
  }
  for (const extra of extras) {
    const field = freeField(extra.member.field ?? basename(extra.member.name).replace(/^[^.]*\./, ''));
    files.set(field, { bytes: extra.bytes, type: extraType(field, extra) });
  }
  return files;
}

/** As `datasets` will hold it, or `json` if that is not known. */
function extraType(field: string, { bytes }: LoadedFile): ColumnType {
  if (!DECODED_BY_DATASETS.test(field)) return 'binary';
  if (!field.endsWith('npy') || !isNpy(bytes)) return 'json';
  try {
    const { descr, shape } = readNpyHeader(memorySource(bytes));
    const item = shape.length > 0 && !descr.endsWith('u8') ? NPY_TYPES[descr[1]] : undefined;
    return item ? shape.reduce<ColumnType>((list) => ({ list }), item) : 'json';
  } catch {
    return 'json';
  }
}
