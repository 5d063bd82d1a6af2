// A text DB's texts and images, each with its vector.
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { counted, someOf } from '../../base/wording.ts';
import { withTextDb, type TextDb } from '../../data/text/text-db.ts';
import { rowsOfImages } from './image-rows.ts';
import { loadMatrix, pickRows, requireSameDim, type Matrix } from './matrix.ts';
import type { Comparison } from './neighbours.ts';

export interface SplitSources {
  text: string;
  textVectors: string;
  imageVectors: string;
  textIds?: string;
  imageIds?: string;
}

export interface SplitOptions extends SplitSources, Comparison {
  textColumn?: string;
  imageColumn?: string;
  mixModels?: boolean;
}

/** One direction of retrieval. `targets` has, for each query, the rows of its own candidates. */
export interface Task {
  queries: Matrix;
  candidates: Matrix;
  targets: number[][];
}

export interface Split {
  textToImage: Task;
  imageToText: Task;
}

export function sourcePaths({ text, textVectors, imageVectors, textIds, imageIds }: SplitSources): string[] {
  return [text, textVectors, imageVectors, textIds, imageIds].filter((path) => path !== undefined);
}

/** Texts are in the order of id2len.json, and images in the order in which those texts first name them. */
export async function loadSplit(options: SplitOptions, context: Context): Promise<Split> {
  const { textIds, imageKeys, imageOfText, textsOfImage } = withTextDb(options.text, pairsOf);
  const load = (path: string, ids?: string, column?: string, other?: Matrix): Promise<Matrix> =>
    loadMatrix(path, { ...options, ids, column, expectedModel: other?.model }, context);
  const texts = aligned(await load(options.textVectors, options.textIds, options.textColumn), textIds, 'text', context);
  const images = aligned(
    await load(options.imageVectors, options.imageIds, options.imageColumn, texts),
    imageKeys,
    'image',
    context,
  );
  requireSameDim(texts, images);
  return {
    textToImage: { queries: texts, candidates: images, targets: imageOfText },
    imageToText: { queries: images, candidates: texts, targets: textsOfImage },
  };
}

function pairsOf(db: TextDb): {
  textIds: string[];
  imageKeys: string[];
  imageOfText: number[][];
  textsOfImage: number[][];
} {
  if (db.count === 0) throw new BoxwoodError('empty-input', 'the text DB holds no texts', { path: db.path });
  const rowOfImage = new Map<string, number>();
  const textsOfImage: number[][] = [];
  const imageOfText = db.ids.map((key, text) => {
    const names = db.imagesAt(text);
    if (names.length !== 1) {
      const reason = `retrieval needs one image for each text, but this has ${names.length}`;
      throw new BoxwoodError('bad-value', reason, { path: db.path, key });
    }
    const row = rowOfImage.get(names[0]) ?? textsOfImage.push([]) - 1;
    rowOfImage.set(names[0], row);
    textsOfImage[row].push(text);
    return [row];
  });
  return { textIds: db.ids, imageKeys: [...rowOfImage.keys()], imageOfText, textsOfImage };
}

function aligned(matrix: Matrix, wanted: string[], noun: 'text' | 'image', context: Context): Matrix {
  const { path, ids } = matrix;
  if (!matrix.hasIds) {
    if (ids.length === wanted.length) {
      context.warn(`${path} has no ids, so its rows are taken as the text DB's ${noun}s in order`);
      return { ...matrix, ids: wanted };
    }
    const reason = `it has ${counted(ids.length, 'vector')} without ids, but the text DB has ${counted(wanted.length, noun)}`;
    throw new BoxwoodError('shape-mismatch', reason, { path }, { hint: `Name each row with --${noun}-ids.` });
  }
  const rowOf = noun === 'image' ? rowsOfImages(matrix, wanted, context) : new Map(ids.map((id, row) => [id, row]));
  const missing = wanted.filter((id) => !rowOf.has(id));
  if (missing.length > 0) {
    const reason = `it has no vector for ${counted(missing.length, noun)}: ${someOf(missing, 3)}. Its ids are ${someOf(ids, 3)}`;
    throw new BoxwoodError(noun === 'image' ? 'missing-image' : 'unknown-key', reason, { path });
  }
  const unused = ids.length - wanted.length;
  if (unused > 0) context.warn(`${path}: left out ${counted(unused, 'vector')} of ${noun}s that the text DB lacks`);
  const rows = wanted.map((id) => rowOf.get(id) as number);
  return { ...matrix, ids: wanted, vectors: pickRows(matrix.vectors, rows) };
}
