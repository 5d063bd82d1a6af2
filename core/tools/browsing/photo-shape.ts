// What the window and the engine agree on about a sample's photo. The window imports this.

/** The longest side of a thumbnail. Size 0 is the photo itself. */
export const PHOTO_SIZES = [128, 256, 512, 1024, 0] as const;
export type PhotoSize = (typeof PHOTO_SIZES)[number];

export interface PhotoAddress {
  /** The dataset. */
  path: string;
  id: string;
  /** Its position in the sample. */
  photo: number;
  size: PhotoSize;
}

/** As stored, before the EXIF orientation (1 to 8) turns it. */
export interface PhotoShape {
  width: number;
  height: number;
  orientation: number;
}

export type Corners = [x1: number, y1: number, x2: number, y2: number];

/** The smallest size that is sharp at so many pixels. */
export function sizeFor(pixels: number): PhotoSize {
  return PHOTO_SIZES.find((size) => size >= pixels) ?? 0;
}

export function uprightSize({ width, height, orientation }: PhotoShape): [width: number, height: number] {
  return orientation >= 5 ? [height, width] : [width, height];
}

/** From pixels of the photo as it is stored to fractions of the upright one. */
export function uprightCorners(
  { x, y, width, height }: Record<'x' | 'y' | 'width' | 'height', number>,
  shape: PhotoShape,
): Corners {
  let across = [x / shape.width, (x + width) / shape.width];
  let down = [y / shape.height, (y + height) / shape.height];
  if (shape.orientation >= 5) [across, down] = [down, across];
  if ([2, 3, 6, 7].includes(shape.orientation)) across = [1 - across[1], 1 - across[0]];
  if ([3, 4, 7, 8].includes(shape.orientation)) down = [1 - down[1], 1 - down[0]];
  return [across[0], down[0], across[1], down[1]];
}
