// How image names become keys: coco_train2014 and 84002 give coco_train2014_000000084002.npz.

/** Every photo extension, as a pattern. */
export const PHOTO =
  'jpe?g|jpe|jfif?|jif|pjpe?g|a?png|webp|gif|bmp|dib|avif|hei[cf]|hif|tiff?|jxl|jp2|j2k|p[bgpn]m|tga|svg|exr|dcm|dng|cr[23]|nef|arw|orf|raf|rw2';
const EXTENSIONS = new RegExp(`(\\.(npz|npy|${PHOTO}))+$`, 'i');
const PHOTO_NAME = new RegExp(`\\.(${PHOTO})$`, 'i');
const NLVR2_STEM = /^(?:nlvr2_)?((?:train|dev|test\d?)-\d+-\d+-img[01])$/;
const NUMBERED_SETS = /^(coco_[a-z-]+20\d\d|visual_grounding_coco_gt|flickr30k|gcc_(train|val)|vg|sbu)_\d+$/i;

export interface ImageName {
  folders: string[];
  stem: string;
  /** The photo's, with its dot, or empty. */
  extension: string;
}

/** SBU is the one set whose ids are not padded. */
export function imageKey(prefix: string, id: string | number | bigint): string {
  const digits = String(id).replace(/^0+(?=\d)/, '');
  const stem = prefix.replace(/_$/, '');
  return `${stem}_${stem === 'sbu' ? digits : digits.padStart(12, '0')}.npz`;
}

/** A key or file name without folders and extensions: `a/COCO_1.jpg.npz` gives `COCO_1`. */
export function imageStem(name: string): string {
  return name.slice(Math.max(name.lastIndexOf('/'), name.lastIndexOf('\\')) + 1).replace(EXTENSIONS, '');
}

/** The number that a name ends in, without leading zeros. It must stand alone: `…-img0` has no id. */
export function imageIdOf(name: string): string | undefined {
  return /(?:^|[_-])(\d+)$/.exec(imageStem(name))?.[1].replace(/^0+(?=\d)/, '');
}

export function isPhotoName(name: string): boolean {
  return PHOTO_NAME.test(name);
}

export function isBareId(name: string): boolean {
  return /^\d+$/.test(imageStem(name));
}

/** Whether this stem names one image of a public set, in whatever folder and format it lies. */
export function isPublicStem(stem: string): boolean {
  return NUMBERED_SETS.test(stem) || NLVR2_STEM.test(stem);
}

/** Of a public set's image only the stem counts, in one spelling. */
export function parseImageName(name: string): ImageName {
  const stem = imageStem(name);
  if (isPublicStem(stem)) return { folders: [], stem: NLVR2_STEM.exec(stem)?.[1] ?? stem.toLowerCase(), extension: '' };
  const parts = name.split(/[/\\]/);
  const file = parts.pop() as string;
  const folders = parts.filter((part) => part !== '' && part !== '.');
  return { folders, stem, extension: file.slice(stem.length).replace(/\.np[yz]/gi, '') };
}

export function formatImageName({ folders, stem, extension }: ImageName): string {
  return [...folders, stem + extension].join('/');
}

/** Two spellings of one name, such as `./a/b.jpg` and `a\b.jpg`, give the same text. */
export function plainImageName(name: string): string {
  return formatImageName(parseImageName(name));
}

/** The key of a name that no other name competes with. */
export function usualKey(name: string, prefix?: string): string {
  const stem = imageStem(name);
  const pair = NLVR2_STEM.exec(stem)?.[1];
  if (pair) return withPrefix(prefix ?? 'nlvr2', pair);
  if (!prefix) return `${stem.startsWith('COCO_') ? stem.toLowerCase() : stem}.npz`;
  const id = imageIdOf(stem);
  return id === undefined ? withPrefix(prefix, stem) : imageKey(prefix, id);
}

export function withPrefix(prefix: string | undefined, stem: string): string {
  return prefix ? `${prefix.replace(/_$/, '')}_${stem}.npz` : `${stem}.npz`;
}

/** How many folders, from the top, all of these paths have in common. */
export function sharedDepth(paths: Iterable<readonly string[]>): number {
  let first: readonly string[] | undefined;
  let depth = Infinity;
  for (const folders of paths) {
    first ??= folders;
    let same = 0;
    while (same < Math.min(depth, first.length) && folders[same] === first[same]) same++;
    depth = same;
  }
  return first ? depth : 0;
}
