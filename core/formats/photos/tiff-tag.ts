/** A 16-bit tag of the first directory of a TIFF file or an EXIF block. It throws a `RangeError` if that is cut. */
export function tiffTag(bytes: Buffer, tag: number): number | undefined {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const isLittle = bytes[0] === 0x49;
  const isBigTiff = view.getUint16(2, isLittle) !== 42;
  if (isBigTiff) return undefined;
  const directory = view.getUint32(4, isLittle);
  for (let entry = 0; entry < view.getUint16(directory, isLittle); entry++) {
    const at = directory + 2 + 12 * entry;
    if (view.getUint16(at, isLittle) === tag) return view.getUint16(at + 8, isLittle);
  }
  return undefined;
}
