// Files of vectors and of their ids.
import { gzipSync } from 'node:zlib';
import { BadItems } from '../../../core/base/bad-items.ts';
import { silentContext } from '../../../core/base/context.ts';
import { readIdsFile } from '../../../core/data/vectors/ids-file.ts';
import { readVectors } from '../../../core/data/vectors/read-vectors.ts';
import { openVectorSources } from '../../../core/data/vectors/sources/formats.ts';
import { toNumbers } from '../../../core/formats/arrays/array-values.ts';
import { sliceRows } from '../../../core/formats/arrays/ndarray.ts';
import { encodeNpy, encodeNpyHeader } from '../../../core/formats/arrays/npy.ts';
import { encodeNpz } from '../../../core/formats/arrays/npz.ts';
import { encodeSafetensorsHeader } from '../../../core/formats/arrays/safetensors.ts';
import { encodePickle, tuple } from '../../../core/formats/python/pickle-writer.ts';
import { encodePickledTensors, encodeTorch } from '../../../core/formats/python/torch-writer.ts';
import { readIdList } from '../../../core/tools/selection/id-list.ts';
import { damagedFiles } from '../target.ts';
import { zipMember } from './arrays.ts';
import { halves, inspect, integers, json, lines, matrix, samplesOf } from './samples.ts';
import { encodeLegacyTorch } from '../../support/legacy-torch.ts';

const WORDS = ['the', 'cat', 'sat', 'on', 'é', 'mat'];
const rowsOf = (array) => WORDS.map((_, row) => ({ ...sliceRows(array, row, row + 1), shape: [array.shape[1]] }));
const words = (...values) => Buffer.from(Int32Array.from(values).buffer);
const textRows = (separator) =>
  rowsOf(matrix).map((row, index) => [WORDS[index], ...toNumbers(row).map((x) => x.toFixed(3))].join(separator));

async function readAll(path) {
  const reading = { dtype: 'float32', withMetadata: true, bad: new BadItems(false), context: silentContext() };
  for await (const { vectors, ids } of readVectors(await openVectorSources([path]), reading)) {
    if (ids.length !== vectors.shape[0]) throw new Error(`${ids.length} ids came for ${vectors.shape[0]} vectors`);
  }
}

const reads = [readAll, inspect];
const vectorFiles = (contents, more = () => []) => damagedFiles(() => [...samplesOf(contents(), { reads }), ...more()]);
const npz = (compress) => encodeNpz(Object.entries({ embeddings: matrix, ids: integers }), compress);

export const vectorTargets = {
  'vectors-numpy': vectorFiles(
    () => ({ 'a.npy': encodeNpy(matrix), 'stored.npz': npz(false), 'deflated.npz': npz(true) }),
    () => [0, 1].map((index) => ({ name: `inner-${index}.npz`, ...zipMember(npz(false), index), reads })),
  ),

  'vectors-binary': vectorFiles(() => ({
    'a.fvecs': Buffer.concat(rowsOf(matrix).flatMap(({ bytes }) => [words(4), bytes])),
    'a.fbin': Buffer.concat([words(6, 4), matrix.bytes]),
    unnamed: Buffer.concat([words(6, 4), matrix.bytes]),
    'word2vec.bin': Buffer.concat([
      Buffer.from('6 4\n'),
      ...rowsOf(matrix).flatMap(({ bytes }, row) => [Buffer.from(`${WORDS[row]} `), bytes, Buffer.from('\n')]),
    ]),
  })),

  safetensors: vectorFiles(() => ({
    'a.safetensors': Buffer.concat([
      encodeSafetensorsHeader({ embeddings: matrix, ids: integers }, 160),
      matrix.bytes,
      integers.bytes,
    ]),
  })),

  megatron: vectorFiles(() => ({
    '0.pkl': encodePickle({ embed_data: new Map(rowsOf(halves).entries()) }),
  })),

  'vectors-pickled': vectorFiles(
    () => ({
      'dpr.pkl': encodePickle(rowsOf(matrix).map((row, index) => tuple(WORDS[index], row))),
      'tevatron.pkl': encodePickle(tuple(matrix, WORDS)),
      'lists.pkl': encodePickle({ a: [0.5, 1.5], b: [2.5, 3.5] }),
      'feats.pkl': Buffer.concat([matrix, matrix].map(encodePickledTensors)),
      'legacy.pt': encodeLegacyTorch({ embeddings: matrix, ids: WORDS }),
    }),
    () => [{ name: 'a.pt', ...zipMember(encodeTorch({ embeddings: matrix, ids: integers }), 0), reads }],
  ),

  'vectors-text': vectorFiles(() => ({
    'a.csv': lines(['id,a,b,c,d', ...textRows(',')]),
    'a.tsv': lines(textRows('\t')),
    'semicolons.csv': lines(textRows(';')).replaceAll('.', ','),
    'a.vec': lines(['6 4', ...textRows(' ')]),
    'glove.txt.gz': gzipSync(lines(textRows(' '))),
  })),

  ids: damagedFiles(() => {
    const header = encodeNpyHeader('int32', [2]).toString('latin1').replace('<i4', '<U1');
    const contents = {
      'ids.txt': lines(WORDS),
      'ids.json': json([1, 2, 'three']),
      'ids.npy': encodeNpy(integers),
      'text.npy': Buffer.concat([Buffer.from(header, 'latin1'), words(0x61, 0xe9)]),
      'objects.npy': Buffer.concat([Buffer.from(header.replace("<U1'", "|O' "), 'latin1'), encodePickle(WORDS)]),
    };
    return samplesOf(contents, { reads: [readIdsFile, readIdList] });
  }),
};
