// The page may not read a file by its path, so a small copy of a query's photo is kept with the view's state.

const PREVIEW_WIDTH = 512;

/** A JPEG in base64. Empty if the file is no photo, which the search itself then reports. */
export async function previewOf(file: File): Promise<string> {
  const small = await shrink(file, PREVIEW_WIDTH).catch(() => new Blob());
  return btoa(Array.from(new Uint8Array(await small.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(''));
}

async function shrink(file: Blob, width: number): Promise<Blob> {
  const bitmap = await createImageBitmap(file, { resizeWidth: width, resizeQuality: 'medium' });
  const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
  canvas.getContext('2d', { willReadFrequently: true })?.drawImage(bitmap, 0, 0);
  bitmap.close();
  return canvas.convertToBlob({ type: 'image/jpeg', quality: 0.85 });
}

/** An attachment for an `img`. */
export function showPreview(preview: string): (image: HTMLImageElement) => () => void {
  return (image) => {
    const bytes = Uint8Array.from(atob(preview), (letter) => letter.charCodeAt(0));
    const url = (image.src = URL.createObjectURL(new Blob([bytes], { type: 'image/jpeg' })));
    return () => URL.revokeObjectURL(url);
  };
}
