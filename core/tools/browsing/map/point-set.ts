// Some points of a map. The window imports this.

/** 1 for each point that is in the set. */
export type Mask = Uint8Array;

/** One bit for each point, in base64, so that a million points travel as 170 kB. */
export function packMask(mask: Mask): string {
  const bytes = new Uint8Array(Math.ceil(mask.length / 8));
  for (let point = 0; point < mask.length; point++) bytes[point >> 3] |= mask[point] << (point & 7);
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
}

export function unpackMask(packed: string, count: number): Mask {
  const bytes = atob(packed);
  return maskWhere(count, (point) => (bytes.charCodeAt(point >> 3) >> (point & 7)) & 1);
}

export function maskWhere(count: number, holds: (point: number) => unknown): Mask {
  const mask = new Uint8Array(count);
  for (let point = 0; point < count; point++) if (holds(point)) mask[point] = 1;
  return mask;
}

export function sizeOf(mask: Mask): number {
  let size = 0;
  for (let point = 0; point < mask.length; point++) size += mask[point];
  return size;
}

export function pointsIn(mask: Mask): Uint32Array {
  const points = new Uint32Array(sizeOf(mask));
  for (let point = 0, at = 0; point < mask.length; point++) if (mask[point]) points[at++] = point;
  return points;
}
