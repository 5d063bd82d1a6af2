// What each kind of output folder consists of. Boxwood replaces or deletes these entries, and no others.
import { join } from 'node:path';
import { isFile } from '../base/files.ts';
import { readPlainJsonFile } from '../formats/json/json-file.ts';

export const SOURCE_NAMES_FILE = 'names.json';
export const DETECTOR_FILE = 'detector.json';
export const DATASET_FILE = 'dataset.sqlite';
/** In a dataset: what `dataset scan` knows of each photo. */
export const SCAN_FOLDER = '.scan';
export const PROVENANCE_FILE = 'boxwood.json';
/** In a package that holds DBs. */
export const LOADER_FILE = 'boxwood_loader.py';

export type NamePattern = string | Pick<RegExp, 'test'>;
/** A file, or a folder with what it may hold. */
export type LayoutEntry = NamePattern | { folder: NamePattern; holds: readonly LayoutEntry[] };

export interface FolderLayout {
  /** For messages, such as "an index". */
  title: string;
  /** As boxwood.json names it. */
  kind?: string;
  /** The entry by which the kind is known without a boxwood.json. A kind without one needs that file. */
  marker?: NamePattern;
  /** A function is for a folder that lists its own parts. */
  entries: readonly LayoutEntry[] | ((folder: string) => LayoutEntry[]);
  /** Names that only Boxwood adds. In a folder that another tool wrote, a file of such a name is someone else's. */
  additions?: readonly string[];
}

const LMDB_FILES = ['data.mdb', 'lock.mdb'];
const TEXT_DB_FILES = [
  ...LMDB_FILES,
  ...['id2len', 'txt2img', 'img2txts', 'meta'].map((name) => `${name}.json`),
  ...['refs', 'annotations', 'categories', 'images'].map((name) => `${name}.json`),
  /^ans2label\.(pkl|json)$/,
];
export const NBB_FILE = /^nbb_th[\d.e+-]+_max\d+_min\d+\.json$/;
const VARIANT_FOLDER = /^(all|feat_numbb\d+|feat_th[\d.e+-]+_max\d+_min\d+)(_compressed)?$/;
const VARIANTS = [
  NBB_FILE,
  { folder: VARIANT_FOLDER, holds: [...LMDB_FILES, SOURCE_NAMES_FILE, DETECTOR_FILE, PROVENANCE_FILE] },
];

/** A graph with several types of nodes or edges has a folder for each. */
function plainOrTyped(folder: string, files: string[]): LayoutEntry {
  return { folder, holds: [...files, { folder: /./, holds: files }] };
}

function splitEntries(folder: string): LayoutEntry[] {
  const path = join(folder, 'split.json');
  // A command's first error costs 4 ms, in which V8 finds the lines of the bundle.
  if (!isFile(path)) return [];
  let summary: { formatVersion?: unknown; sizes?: object } | null;
  try {
    summary = readPlainJsonFile(path) as typeof summary;
  } catch {
    return [];
  }
  // Many datasets come with a split.json of their own.
  if (typeof summary?.formatVersion !== 'number' || !summary.sizes) return [];
  const parts = Object.keys(summary.sizes).flatMap((name) => [
    { folder: `${name}.db`, holds: [...TEXT_DB_FILES, PROVENANCE_FILE] },
    { folder: name, holds: [...VARIANTS, ...LAYOUTS.dataset.entries, PROVENANCE_FILE] },
  ]);
  return ['split.json', ...parts];
}

const EXPORTED_PHOTO = /^\d{9,}-\d+(_[\w-]+)?\.[a-z0-9]+$/;
const EXPORTED_PHOTOS = [EXPORTED_PHOTO, { folder: /^\d{5,}$/, holds: [EXPORTED_PHOTO] }];

/** By its boxwood.json, which names the format and the splits. */
function exportEntries(folder: string): LayoutEntry[] {
  let recorded: { options?: { format?: unknown; splits?: unknown } } | null;
  try {
    recorded = readPlainJsonFile(join(folder, PROVENANCE_FILE)) as typeof recorded;
  } catch {
    return [];
  }
  const { format, splits } = recorded?.options ?? {};
  const names = (Array.isArray(splits) ? splits : []).map(String).filter((name) => /^\w+$/.test(name));
  const byFormat: Record<string, (split: string) => LayoutEntry[]> = {
    webdataset: (split) => ['sizes.json', new RegExp(`^${split}-\\d{6,}\\.tar$`)],
    parquet: (split) => [new RegExp(`^${split}-\\d{5,}-of-\\d{5,}\\.parquet$`)],
    imagefolder: (split) => [{ folder: split, holds: [/^metadata\.(jsonl|parquet)$/, ...EXPORTED_PHOTOS] }],
    conversations: (split) => [`${split}.json`, { folder: 'images', holds: EXPORTED_PHOTOS }],
  };
  return ['README.md', ...(Object.hasOwn(byFormat, String(format)) ? names.flatMap(byFormat[String(format)]) : [])];
}

export const LAYOUTS = {
  dataset: {
    title: 'a dataset',
    kind: 'dataset',
    marker: DATASET_FILE,
    entries: [DATASET_FILE, `${DATASET_FILE}-journal`, { folder: SCAN_FOLDER, holds: [/^photos-\d+\.sqlite/] }],
  },
  datasetExport: { title: 'an exported dataset', kind: 'dataset-export', entries: exportEntries },
  textDb: { title: 'a text DB', kind: 'text-db', marker: 'id2len.json', entries: TEXT_DB_FILES },
  imageVariant: {
    title: 'an image DB',
    kind: 'image-db',
    marker: 'data.mdb',
    entries: [...LMDB_FILES, SOURCE_NAMES_FILE],
    additions: [DETECTOR_FILE],
  },
  /** Never written as a whole: each variant is an output of its own. */
  imageFolder: { title: 'an image DB', marker: VARIANT_FOLDER, entries: VARIANTS },
  split: { title: 'a split', marker: 'split.json', entries: splitEntries },
  store: {
    title: 'a vector store',
    kind: 'vector-store',
    entries: ['vectors.npy', 'ids.json', 'ids.npy', 'metadata.jsonl'],
  },
  vectorShards: { title: 'a folder of shards', marker: '0.pkl', entries: [/^(0|[1-9]\d*)\.pkl$/] },
  index: {
    title: 'an index',
    kind: 'index',
    marker: 'index.faiss',
    entries: ['index.faiss'],
    additions: ['ids.json', 'removed.json'],
  },
  trainedIndex: {
    title: 'a trained index',
    marker: 'empty.faissindex',
    entries: ['plan.json', 'empty.faissindex', 'labels.bin', 'queries.bin', 'ids.json'],
  },
  map: { title: 'a map', kind: 'map', entries: ['positions.npy', 'neighbours.npy', 'ids.json'] },
  evaluation: {
    title: 'a retrieval evaluation',
    kind: 'evaluation',
    entries: ['text_to_image.jsonl', 'image_to_text.jsonl', 'scores.json'],
  },
  duplicates: {
    title: 'a list of duplicates',
    kind: 'duplicates',
    entries: ['pairs.jsonl', 'groups.jsonl', 'drop.txt'],
  },
  negatives: {
    title: 'a set of hard negatives',
    kind: 'negatives',
    entries: ['txt2hardimgs_rank0.json', 'img2hardtxts.json'],
  },
  records: { title: 'a set of TFRecords', kind: 'records', entries: [/^part-\d{5,}\.tfrecord(\.gz|\.zz)?$/] },
  recordBatches: { title: 'a set of batches', kind: 'record-batches', entries: [/^batch-\d{6,}\.npz$/] },
  partitions: {
    title: 'a partitioned graph',
    kind: 'partitions',
    marker: 'META',
    entries: [
      'META',
      /^(node|edge)_pb\.pt$/,
      'node_ids.json',
      { folder: /^(node|edge)_pb$/, holds: [/\.pt$/] },
      { folder: 'node_ids', holds: [/\.json$/] },
      {
        folder: /^part\d+$/,
        holds: [
          plainOrTyped('graph', ['rows.pt', 'cols.pt', 'eids.pt']),
          plainOrTyped('node_feat', ['feats.pkl', 'ids.pkl', 'id2idx.pt']),
        ],
      },
    ],
  },
  sample: {
    title: 'the sample',
    marker: 'SYNTHETIC.txt',
    entries: [
      ...['SYNTHETIC.txt', 'vocab.txt', 'objects_vocab.txt', 'captions.json', 'recipe.json'],
      { folder: 'photos', holds: [/^shapes_\d{12}\.png$/] },
      { folder: 'scraped', holds: [/^scene_\d\d\.(png|txt)$/] },
      { folder: 'features', holds: [/^shapes_\d{12}\.npz$/] },
    ],
  },
} satisfies Record<string, FolderLayout>;

/** Beside an index: the stores of the texts and photos that were added to it. */
export function addedFolderOf(index: string): string {
  return `${index}.added`;
}
