// Files of saved arrays. Each only opens its container; saved-values.ts finds the vectors in what it holds.
import { isZip } from '../../../formats/archives/zip.ts';
import { isHdf5, openHdf5 } from '../../../formats/bags/hdf5.ts';
import { isNpy } from '../../../formats/arrays/npy.ts';
import { isSafetensors } from '../../../formats/arrays/safetensors.ts';
import { readContainer } from '../../../formats/bags/containers.ts';
import { fileAt } from '../../../formats/bytes/file-source.ts';
import { isPickle, streamPickle } from '../../../formats/python/pickle.ts';
import { decodeTorch, isTorch, TORCH_CONSTRUCTORS } from '../../../formats/python/torch.ts';
import { appendedTensors } from './appended-tensors.ts';
import { MEGATRON_KEY } from './by-id.ts';
import { sourceOfItems } from './items.ts';
import { sourceOfSaved } from './saved-values.ts';
import type { SourceOptions, VectorFormat, VectorSource } from './source.ts';

const ROOT_LIST = /^\x80.(\x95.{8})?\]|^\(l|^\]/s;

function opener(format: string): VectorFormat['open'] {
  return (path, options) => {
    const content = readContainer(fileAt(path), path);
    return sourceOfSaved({ path, format }, () => [content], options);
  };
}

export const npyFormat: VectorFormat = {
  matches: (_: string, head: Buffer): boolean => isNpy(head),
  fileName: /\.npy$/i,
  open: opener('npy'),
};

export const npzFormat: VectorFormat = {
  matches: (path: string, head: Buffer): boolean => isZip(head) && (head.includes('.npy') || /\.npz$/i.test(path)),
  fileName: /\.npz$/i,
  open: opener('npz'),
};

export const safetensorsFormat: VectorFormat = {
  matches: (_: string, head: Buffer): boolean => isSafetensors(head),
  fileName: /\.safetensors$/i,
  open: opener('safetensors'),
};

export const torchFormat: VectorFormat = {
  matches: (path: string, head: Buffer): boolean =>
    isZip(head)
      ? head.includes('/data.pk') || /\.(pt|pth|ckpt)$/i.test(path) || isWholeTorchZip(path)
      : head[0] === 0x80 && isTorch(fileAt(path)),
  fileName: /\.pth?$/i,
  open: opener('torch'),
};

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
  open(path: string, options: SourceOptions): Promise<VectorSource> {
    async function* visit(): AsyncGenerator<unknown> {
      const file = await openHdf5(path);
      try {
        yield file.bag;
      } finally {
        file.close();
      }
    }
    return sourceOfSaved({ path, format: 'hdf5', separator: '/' }, visit, options);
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
    const appended = appendedTensors(path, file);
    if (appended) return appended;
    const content = decodeTorch(file, { lazy: true });
    return sourceOfSaved({ path, format: 'pickle' }, () => [content], options);
  },
};
