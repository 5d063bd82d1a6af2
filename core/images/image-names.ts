// How image ids become keys: coco_train2014 and 84002 give coco_train2014_000000084002.npz.

/** SBU is the one set whose ids are not padded. */
export function imageKey(prefix: string, id: string | number | bigint): string {
  const digits = String(id).replace(/^0+(?=\d)/, '');
  const stem = prefix.replace(/_$/, '');
  return `${stem}_${stem === 'sbu' ? digits : digits.padStart(12, '0')}.npz`;
}

/** A key or file name without folders and extensions: `a/COCO_1.jpg.npz` gives `COCO_1`. */
export function imageStem(name: string): string {
  return name.slice(name.lastIndexOf('/') + 1).replace(/(\.(npz|npy|jpe?g|png|webp|gif|bmp))+$/i, '');
}

/** The number that a name ends in, without leading zeros. It must stand alone: `…-img0` has no id. */
export function imageIdOf(name: string): string | undefined {
  return /(?:^|[_-])(\d+)$/.exec(imageStem(name))?.[1].replace(/^0+(?=\d)/, '');
}
