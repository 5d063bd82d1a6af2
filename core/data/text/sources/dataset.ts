import type { ImageReference } from '../image-resolver.ts';

export function photoReference(name: string): ImageReference {
  return { id: name, fileName: name, prefix: '' };
}
