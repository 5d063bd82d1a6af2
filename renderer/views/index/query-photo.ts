// The page may not read a file by its path, so a small copy of a query's photo is kept with the view's state.
import { shrink } from '../photos/thumbnails.ts';

const PREVIEW_WIDTH = 512;

/** A JPEG in base64. Empty if the file is no photo, which the search itself then reports. */
export async function previewOf(file: File): Promise<string> {
  const small = await shrink(file, PREVIEW_WIDTH).catch(() => new Blob());
  return btoa(Array.from(new Uint8Array(await small.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(''));
}

/** An attachment for an `img`. */
export function showPreview(preview: string): (image: HTMLImageElement) => () => void {
  return (image) => {
    const bytes = Uint8Array.from(atob(preview), (letter) => letter.charCodeAt(0));
    const url = (image.src = URL.createObjectURL(new Blob([bytes], { type: 'image/jpeg' })));
    return () => URL.revokeObjectURL(url);
  };
}
