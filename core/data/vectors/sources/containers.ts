// Files of saved arrays. Each only opens its container; saved-values.ts finds the vectors in what it holds.
import { isZip } from '../../../formats/archives/zip.ts';
import { isHdf5, openHdf5 } from '../../../formats/bags/hdf5.ts';
import { isNpy } from '../../../formats/arrays/npy.ts';
import { isSafetensors } from '../../../formats/arrays/safetensors.ts';
import { readContainer, withContainer } from '../../../formats/bags/containers.ts';
import { fileAt } from '../../../formats/bytes/file-source.ts';
import { isPickle, streamPickle } from '../../../formats/python/pickle.ts';
import { decodeTorch, isTorch, TORCH_CONSTRUCTORS } from '../../../formats/python/torch.ts';
import { appendedTensors } from './appended-tensors.ts';
import { MEGATRON_KEY } from './by-id.ts';
import { sourceOfItems } from './items.ts';
import { sourceOfSaved } from './saved-values.ts';
import type { AnnotatedBlock, Reading, SourceOptions, VectorFormat, VectorSource } from './source.ts';

const ROOT_LIST = /^\x80.(\x95.{8})?\]|^\(l|^\]/s;

function container(format: string, fileName: RegExp, matches: VectorFormat['matches']): VectorFormat {
  return {
    matches,
    fileName,
    open: (path, options) => sourceOfSaved({ path, format }, readContainer(fileAt(path), path), options),
  };
}

export const npyFormat: VectorFormat = container('npy', /\.npy$/i, (_, head) => isNpy(head));
export const safetensorsFormat: VectorFormat = container('safetensors', /\.safetensors$/i, (_, head) =>
  isSafetensors(head),
);
export const npzFormat: VectorFormat = container(
  'npz',
  /\.npz$/i,
  (path, head) => isZip(head) && (head.includes('.npy') || /\.npz$/i.test(path)),
);
export const torchFormat: VectorFormat = container('torch', /\.pth?$/i, (path, head) =>
  isZip(head)
    ? head.includes('/data.pk') || /\.(pt|pth|ckpt)$/i.test(path) || isWholeTorchZip(path)
    : head[0] === 0x80 && isTorch(fileAt(path)),
);

function isWholeTorchZip(path: string): boolean {
  try {
    return isTorch(fileAt(path));
  } catch {
    return false; // A damaged zip is for another reader to report.
  }
}

export const hdf5Format: VectorFormat = {
  matches: (_: string, head: Buffer): boolean => isHdf5(head),
  fileName: /\.(h5|hdf5)$/i,
  async open(path: string, options: SourceOptions): Promise<VectorSource> {
    const sourceIn = (bag: unknown): Promise<VectorSource> =>
      sourceOfSaved({ path, format: 'hdf5' }, bag, options, '/');
    // A source holds nothing open, so each reading finds the vectors anew.
    async function* blocks(reading: Reading): AsyncGenerator<AnnotatedBlock> {
      const file = await openHdf5(path);
      try {
        yield* (await sourceIn(file.bag)).blocks(reading);
      } finally {
        file.close();
      }
    }
    return { ...(await withContainer(path, sourceIn)), blocks };
  },
};

/** A list and Megatron's dict are streamed, so they may be larger than memory. */
export const pickleFormat: VectorFormat = {
  // A file of 640 vectors also starts with 80 02.
  matches: (path: string, head: Buffer): boolean => isPickle(head) && head[2] !== 0 && !/(vecs|\wbin)$/i.test(path),
  fileName: /\.(pkl|pickle)$/i,
  async open(path: string, options: SourceOptions): Promise<VectorSource> {
    const file = fileAt(path);
    const streamed = (format: string, picks: (stack: readonly unknown[]) => boolean): Promise<VectorSource> =>
      sourceOfItems({ path, format }, () => streamPickle(file, picks, { constructors: TORCH_CONSTRUCTORS }), options);
    const head = file.read(0, Math.min(40, file.size)).toString('latin1');
    if (head.includes(MEGATRON_KEY))
      return streamed('megatron', (stack) => stack.length === 3 && stack[1] === MEGATRON_KEY);
    if (ROOT_LIST.test(head)) return streamed('pickle', (stack) => stack.length === 1);
    return (
      appendedTensors(path, file) ??
      sourceOfSaved({ path, format: 'pickle' }, decodeTorch(file, { lazy: true }), options)
    );
  },
};
