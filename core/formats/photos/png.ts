import { PNG } from 'pngjs';

/** `rgb` holds three bytes for each pixel, row by row. */
export function encodePng(width: number, height: number, rgb: Uint8Array): Buffer {
  const picture = { width, height, data: Buffer.from(rgb) } as PNG;
  return PNG.sync.write(picture, { colorType: 2, inputColorType: 2, filterType: 0, deflateStrategy: 0 });
}
