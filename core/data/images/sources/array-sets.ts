// A file with the arrays of many images: HDF5, npz, an npy dict, a pickle, a torch file, safetensors or msgpack.
import { basename, parse } from 'node:path';
import { BoxwoodError } from '../../../base/errors.ts';
import { counted, someOf } from '../../../base/wording.ts';
import { isHdf5 } from '../../../formats/bags/hdf5.ts';
import { asBag, type Bag } from '../../../formats/bags/bag.ts';
import { CONTAINER_TITLES, containerOf, readContainer, withContainer } from '../../../formats/bags/containers.ts';
import type { ByteSource } from '../../../formats/bytes/byte-source.ts';
import { readHead, withFile } from '../../../formats/bytes/file-source.ts';
import { whyUnknown } from '../../../formats/bytes/why-unknown.ts';
import { decodePickle } from '../../../formats/python/pickle.ts';
import { regionsOfFields } from './named-fields.ts';
import { findLayout, ONE_IMAGE, SET_LAYOUTS, setOf, type ListedImage } from './set-layouts.ts';
import { idTableName, idTableOf } from './side-files.ts';
import {
  listedItems,
  type Candidate,
  type FeatureFormat,
  type Regions,
  type SourceFile,
  type SourceItem,
} from './source.ts';

/** A pickle is parsed as a whole, so a larger one is opened unasked only if its name or its start speaks of features. */
const LARGEST_PROBED_PICKLE = 4 << 20;
const PICKLE_HEAD_BYTES = 1 << 20;

interface SetItem extends SourceItem {
  path: string;
  mustClose: boolean;
  groups: string[];
  /** Its position in `SET_LAYOUTS`. */
  layout: number;
  fields: string[];
  /** The images of the whole set. */
  total: number;
  images: ListedImage[];
}

export const setFormat: FeatureFormat<SetItem> = {
  name: 'set',
  matches: ({ head, holds }) => isHdf5(head) || holds() === 'images',
  holdsFeatures: (path) =>
    !isHdf5(readHead(path)) || withContainer(path, (content) => findLayout(content) !== undefined),
  filesRead: (file) => [file.path, idTableOf(file)],
  isIndexed: true,
  mayBeUntyped: true,

  async *items(file) {
    const { path } = file;
    const container = withFile(path, containerOf);
    if (!container) throw new BoxwoodError('unknown-format', whyUnknown(path));
    yield* await withContainer(path, (content) => {
      const found = findLayout(content);
      if (!found) {
        const names = asBag(content)?.names() ?? [];
        const holds = names.length > 0 ? `; it holds ${someOf(names)}` : '';
        throw new BoxwoodError(
          'unknown-format',
          `this ${CONTAINER_TITLES[container]} file has no region features with boxes${holds}`,
        );
      }
      const { layout, set, groups } = found;
      const stem = parse(path).name;
      const { images, fields = [] } = layout.list(set, {
        stem,
        table: (count, isNeeded) => tabledImages(file, count, isNeeded),
      });
      const origin = container === 'hdf5' && layout.knownFrom ? ` (${layout.knownFrom})` : '';
      const title = `${CONTAINER_TITLES[container]} ${layout.title}${origin}`;
      const arrangement = { groups, layout: SET_LAYOUTS.indexOf(layout), fields, total: images.length };
      return listedItems(images, { format: 'set', title, path, mustClose: container === 'hdf5', ...arrangement });
    });
  },

  reader(featureType) {
    let last: { path: string; set: Bag } | undefined;
    return async ({ path, mustClose, groups, layout, fields, total, images }, visit) => {
      const open = (content: unknown): Bag =>
        setOf(groups.reduce((outer, group) => asBag(outer)?.get(group), content)) as Bag;
      const visitAll = (set: Bag): number => {
        for (const image of images) {
          const decode = (): Regions =>
            regionsOfFields(SET_LAYOUTS[layout].image(set, image, fields, total), featureType);
          visit({ name: image.name, place: { path, key: image.name }, decode });
        }
        return 0;
      };
      // HDF5 opens quickly and must be closed. The others are parsed as a whole and hold no handle.
      if (mustClose) return withContainer(path, (content) => visitAll(open(content)));
      if (last?.path !== path) last = { path, set: await withContainer(path, open) };
      return visitAll(last.set);
    };
  },
};

export function whatItHolds(source: ByteSource, path?: string): ReturnType<Candidate['holds']> {
  try {
    const container = containerOf(source);
    if (!container || container === 'hdf5') return undefined;
    if (container === 'pickle' && path && source.size > LARGEST_PROBED_PICKLE) {
      if (!/feat|box/i.test(basename(path) + source.read(0, PICKLE_HEAD_BYTES).toString('latin1'))) return 'other';
    }
    const found = findLayout(readContainer(source, path));
    return !found ? 'other' : found.layout === ONE_IMAGE ? 'one image' : 'images';
  } catch (error) {
    if (error instanceof BoxwoodError) return undefined;
    throw error;
  }
}

/** In the file's order, so that it is read from front to back. */
function tabledImages(source: SourceFile, count: number, isNeeded: boolean): ListedImage[] | undefined {
  const path = idTableOf(source);
  if (!path && !isNeeded) return undefined;
  if (!path) {
    throw new BoxwoodError(
      'not-found',
      `its images have no ids: it needs an image_id array, or ${idTableName(source.path)} must be beside it`,
    );
  }
  const table = withFile(path, (file) => asBag(decodePickle(file)));
  if (!table) throw new BoxwoodError('unknown-format', 'a pickled dict is expected here', { path });
  const images = table.names().map((name) => ({ name, index: Number(table.get(name)) }));
  const stray = images.find(({ index }) => !Number.isInteger(index) || index < 0 || index >= count);
  if (stray || images.length !== count) {
    const problem = stray
      ? `it puts image ${stray.name} at ${stray.index}`
      : `it lists ${counted(images.length, 'id')}`;
    throw new BoxwoodError(
      'shape-mismatch',
      `${problem}, but ${basename(source.path)} has ${counted(count, 'image')}`,
      { path },
    );
  }
  return images.sort((a, b) => a.index - b.index);
}
