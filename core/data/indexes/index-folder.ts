// The files beside index.faiss, and what a build reports.
import { join } from 'node:path';
import type { SkippedItem } from '../../base/bad-items.ts';
import { sizeOnDisk } from '../../base/files.ts';
import { atOnce } from '../../base/steps.ts';
import type { Metric } from '../../formats/faiss/metric.ts';
import { ID_TABLE_FILE, writeIdTable } from '../../storage/id-table.ts';
import { asFaissIds, numberedIds, type Ids } from '../../storage/ids.ts';
import type { Link } from '../../storage/links.ts';
import { writeProvenance } from '../../storage/provenance.ts';
import type { MadeFrom } from '../datasets/made-from.ts';
import { checksumOf } from '../index-files/checksum.ts';
import { INDEX_FILE } from '../index-files/locate.ts';
import type { StoredFacts } from '../index-files/stored-index.ts';
import type { Pool } from '../vectors/sources/source.ts';
import type { IndexRequest } from './choose.ts';
import type { Feed, FeedPart } from './feed.ts';
import { indexedRowsOf, type IndexedRows } from './indexed-rows.ts';
import type { ModelFacts } from './models.ts';
import type { Tuning } from './tune.ts';

/** The options in an index's boxwood.json. */
export interface IndexFacts extends StoredFacts, ModelFacts {
  factory: string;
  /** The `--ids` file. */
  ids?: string;
  pool?: Pool;
  /** What the build and each later addition read, and what the build was asked for: enough to rebuild. */
  parts: FeedPart[];
  /** Of the sources that are vector stores. */
  stores?: IndexedRows[];
  samples?: MadeFrom;
  request: IndexRequest;
  tuning?: Tuning;
  /** Set by a block-wise build, so that a rank that comes late sees that the work is done. */
  blocks?: { key: string; skipped: SkippedItem[]; firstId: string };
}

export interface BuiltIndex {
  /** Absent while other ranks still have blocks to encode. */
  path?: string;
  count: number;
  dim: number;
  factory: string;
  metric: Metric;
  firstId: string;
  device: string;
  bytes: number;
  tuning?: Tuning;
  blocks?: { total: number; encoded: number; missing: number };
  skipped: SkippedItem[];
}

export interface Labels {
  idType: IndexFacts['idType'];
  labels: BigInt64Array;
}

/**
 * The labels that FAISS gets: the ids if it can hold them all, and otherwise their places in a table in `folder`.
 * `holds` says what it can: any integers, or only row numbers.
 */
export function storeIds(folder: string, pieces: Ids[], holds: 'any' | 'rows' = 'any'): Labels {
  const labels = numberedIds(
    0,
    pieces.reduce((sum, { length }) => sum + length, 0),
  );
  const integers = pieces.map(asFaissIds);
  let end = 0;
  const isRows = (piece: BigInt64Array): boolean => piece.every((id) => id === labels[end++]);
  if (!integers.every((piece) => piece !== undefined) || (holds === 'rows' && !integers.every(isRows))) {
    writeIdTable(join(folder, ID_TABLE_FILE), pieces);
    return { idType: 'text', labels };
  }
  integers.reduce((offset, piece) => (labels.set(piece, offset), offset + piece.length), 0);
  return { idType: 'integer', labels };
}

export function factsOfFeed({
  parts,
  sources,
}: Feed): Pick<IndexFacts, 'ids' | 'pool' | 'parts' | 'stores' | 'samples'> {
  return {
    ids: parts[0].ids,
    pool: sources.find((source) => source.pool)?.pool,
    parts,
    samples: sources[0].samples?.madeFrom,
    stores: atOnce(indexedRowsOf(sources.map(({ path }) => path))),
  };
}

/** Call it when index.faiss is written. Returns the folder's size. */
export function sealIndex(
  folder: string,
  sources: string[],
  facts: Partial<IndexFacts>,
  carried: Link[] = [],
  checksum = checksumOf(join(folder, INDEX_FILE)),
): number {
  const options = { ...facts, checksum };
  writeProvenance(folder, { kind: 'index', sources, options }, carried);
  return sizeOnDisk(folder);
}
