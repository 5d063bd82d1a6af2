/** The pictures that a page can show, by their first bytes as Latin-1. */
export const PHOTO_SIGNATURES: [start: RegExp, what: string, mediaType: string][] = [
  [/^\xff\xd8\xff/, 'a JPEG photo', 'image/jpeg'],
  [/^\x89PNG/, 'a PNG picture', 'image/png'],
  [/^GIF8[79]a/, 'a GIF picture', 'image/gif'],
  [/^RIFF.{4}WEBP/s, 'a WebP picture', 'image/webp'],
];

/** The media type, if the bytes are a picture. */
export function photoType(bytes: Buffer): string | undefined {
  const head = bytes.toString('latin1', 0, 12);
  return PHOTO_SIGNATURES.find(([start]) => start.test(head))?.[2];
}
