import { isSafetensors, readSafetensors } from '../../../formats/arrays/safetensors.ts';
import { fileAt } from '../../../formats/bytes/file-source.ts';
import { namedStoredArray, sourceOfArrays } from './named-arrays.ts';
import type { SourceOptions, VectorFormat, VectorSource } from './source.ts';

export const safetensorsFormat: VectorFormat = {
  matches: (_: string, head: Buffer): boolean => isSafetensors(head),
  fileName: /\.safetensors$/i,
  open(path: string, options: SourceOptions): VectorSource {
    const arrays = Array.from(readSafetensors(fileAt(path)), ([name, tensor]) => namedStoredArray(name, tensor));
    return sourceOfArrays(path, 'safetensors', arrays, options);
  },
};
