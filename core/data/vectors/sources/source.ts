import type { BadItems } from '../../../base/bad-items.ts';
import type { Context } from '../../../base/context.ts';
import type { PassedOverList } from '../../../base/passed-over.ts';
import type { EmbeddingModel } from '../../../compute/models/model.ts';
import { byteLengthOf, type Dtype, type NdArray } from '../../../formats/arrays/ndarray.ts';
import type { Ids } from '../../../storage/ids.ts';
import type { NewAttachment } from '../../datasets/attachments.ts';
import type { MadeFrom } from '../../datasets/made-from.ts';
import type { SampleChoice } from '../../datasets/selection.ts';
import type { VariantChoice } from '../../variant-choice.ts';

export interface VectorBlock {
  /** [rows, dim], in any numeric type, unchecked. The block's reader may keep it. */
  vectors: NdArray;
  /** Present if the source has ids. */
  ids?: Ids;
}

/** What is known about a row besides its vector, as plain JSON. */
export type Metadata = Record<string, unknown>;

export interface AnnotatedBlock extends VectorBlock {
  /** Present if the source has some and the reading asks for it. */
  metadata?: Metadata[];
  /** Rows that were reported as bad. They only hold their place, so that later rows keep their numbers. */
  gaps?: number[];
}

/** How the regions of an image become vectors: their mean, or one each. */
export type Pool = 'mean' | 'regions';

export interface SamplesWanted extends SampleChoice {
  dataset: string;
}

/** Each format takes what applies to it. */
export interface SourceOptions extends Partial<VariantChoice> {
  pool?: Pool;
  /** The column, array, tensor or dataset that holds the vectors, where a file has several. */
  column?: string;
  /** The one that holds the ids: a name, `first`, `last` or `none`. */
  idColumn?: string;
  /** What a text file's first row is, where it reads 0, 1, 2, … */
  firstRow?: 'header' | 'vector';
  /** Of a text file. */
  encoding?: string;
  /** Prefers a benchmark file's queries to its base vectors. */
  asQueries?: boolean;
  /** For vectors that are attached to a dataset: only those of these samples are read. */
  samples?: SamplesWanted;
}

export interface Reading {
  /** Takes an item that cannot be read, where the rest still can. */
  bad: BadItems;
  context: Context;
  threads?: number;
  withMetadata?: boolean;
  /** Takes the lines that hold no row. */
  passedOver?: PassedOverList;
}

export type Sequence<T> = Iterable<T> | AsyncIterable<T>;

export interface Origin {
  /** What is read, which may be more exact than what was asked for: one variant of an image DB. */
  path: string;
  format: string;
}

/** One file or database of vectors. It holds nothing open, and can be read any number of times. */
export interface VectorSource extends Origin {
  dim: number;
  /** The narrowest type that holds every value. */
  dtype: Dtype;
  /** Absent where only reading everything would tell. */
  count?: number;
  hasIds: boolean;
  hasMetadata?: boolean;
  /** A text table's column names. */
  header?: string[];
  /** A table's names for the dimensions. */
  dimNames?: string[];
  /** The arrays and columns that are neither vectors, ids nor metadata. */
  unread?: string[];
  /** Set if the vectors are made from regions. */
  pool?: Pool;
  model?: EmbeddingModel;
  /** In place of `model`, where it made only some of the rows and the others are of unknown origin. */
  partialModel?: EmbeddingModel;
  /** A guess about the layout that the user should hear of. */
  notice?: string;
  /** On the first source that was narrowed to samples: what an output needs to be attached in turn. */
  samples?: { madeFrom: MadeFrom } & Pick<NewAttachment, 'rows' | 'keys'>;
  /** In order, each of about `BLOCK_BYTES`. */
  blocks(reading: Reading): Sequence<AnnotatedBlock>;
}

export interface VectorFormat {
  /** Tells by content, cheaply. `head` is a file's first bytes, and empty for a folder. */
  matches(path: string, head: Buffer): boolean;
  /** The usual names. In a folder, such a file that cannot be read is an error, and not a gap in the numbering. */
  fileName?: RegExp;
  /** Reads no more than it takes to know the dimension. */
  open(path: string, options: SourceOptions): VectorSource | Promise<VectorSource>;
}

/** A sound file without rows, which does not tell its dimension. */
export function emptySource(origin: Origin): VectorSource {
  return { ...origin, dim: 0, dtype: 'float32', count: 0, hasIds: true, blocks: () => [] };
}

export const BLOCK_BYTES = 4 << 20;

export function rowsPerBlock(dtype: Dtype, dim: number): number {
  return Math.ceil(BLOCK_BYTES / byteLengthOf(dtype, [dim]));
}
