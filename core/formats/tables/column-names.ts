/** `Image ID`, `image_id` and `imageId` are one name. */
export function nameKey(name: string): string {
  return name
    .normalize()
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
}

export function sameName(first: string, second: string): boolean {
  return first === second || (nameKey(first) === nameKey(second) && nameKey(first) !== '');
}
