import type { NdArray } from '../../core/formats/arrays/ndarray.ts';
import { encodePickle, type Form, type Picklable } from '../../core/formats/python/pickle-writer.ts';
import { legacyContainer, storageId, tensorOver } from '../../core/formats/python/torch-writer.ts';

/** What `torch.save` wrote before 1.6, which Boxwood reads but never writes. */
export function encodeLegacyTorch(value: Picklable): Buffer {
  const arrays: NdArray[] = [];
  const array = (tensor: NdArray): Form => tensorOver(storageId(tensor, arrays.push(tensor) - 1, null), tensor);
  return legacyContainer(encodePickle(value, { protocol: 2, array }), arrays);
}
