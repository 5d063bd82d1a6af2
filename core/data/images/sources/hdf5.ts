// HDF5 as ban-vqa writes it, fixed and adaptive, and with datasets for each image as in meshed-memory.
import { basename } from 'node:path';
import { BoxwoodError } from '../../../base/errors.ts';
import { counted, someOf } from '../../../base/wording.ts';
import { toNumbers } from '../../../formats/arrays/array-values.ts';
import { withHdf5, type Hdf5File } from '../../../formats/arrays/hdf5.ts';
import type { NdArray } from '../../../formats/arrays/ndarray.ts';
import { withFile } from '../../../formats/bytes/file-source.ts';
import { decodePickle } from '../../../formats/python/pickle.ts';
import { asDict } from './named-fields.ts';
import { bestClasses } from './regions.ts';
import { idTableName, idTableOf } from './side-files.ts';
import { IMAGES_PER_ITEM, type ItemReader, type Regions, type SourceFile, type SourceItem } from './source.ts';

const TITLES = {
  fixed: 'HDF5 with a fixed box count (ban-vqa)',
  adaptive: 'HDF5 with adaptive box counts (ban-vqa)',
  named: 'HDF5 with datasets for each image (meshed-memory)',
};
/** `spatial_features` holds the boxes of `image_bb` again. */
const READ = ['image_features', 'image_bb', 'pos_boxes'];
const FEATURES_SUFFIX = '_features';

export interface Hdf5Item extends SourceItem {
  format: 'hdf5';
  path: string;
  layout: keyof typeof TITLES;
  images: { name: string; index: number }[];
  /** With datasets for each image: the kinds of them that a record does not hold. */
  dropped?: string[];
}

/** Undefined for a file that holds something else. */
export function hdf5LayoutOf(file: Hdf5File): Hdf5Item['layout'] | undefined {
  if (file.dataset('image_features')) {
    if (file.dataset('pos_boxes')) return 'adaptive';
    return file.dataset('image_features')?.shape.length === 3 ? 'fixed' : undefined;
  }
  return file.names().some((name) => name.endsWith(FEATURES_SUFFIX) && file.dataset(name.replace(/features$/, 'boxes')))
    ? 'named'
    : undefined;
}

export async function* hdf5Items(source: SourceFile): AsyncGenerator<Hdf5Item> {
  const { path } = source;
  const { layout, images, dropped } = await withHdf5(path, 'read', (file) => {
    const layout = hdf5LayoutOf(file);
    if (!layout)
      throw new BoxwoodError(
        'unknown-format',
        `this HDF5 file has no region features with boxes; it holds ${someOf(file.names())}`,
        { path },
      );
    if (layout !== 'named')
      return {
        layout,
        images: indexedImages(source, file.dataset(layout === 'fixed' ? 'image_features' : 'pos_boxes')?.shape[0] ?? 0),
      };
    const names = file.names().filter((name) => name.endsWith(FEATURES_SUFFIX));
    const images = names.map((name, index) => ({ name: name.slice(0, -FEATURES_SUFFIX.length), index }));
    return { layout, images, dropped: otherDatasets(file.names(), new Set(images.map(({ name }) => name))) };
  });
  for (let start = 0; start < images.length; start += IMAGES_PER_ITEM) {
    const some = images.slice(start, start + IMAGES_PER_ITEM);
    yield {
      format: 'hdf5',
      title: TITLES[layout],
      path,
      layout,
      images: some,
      dropped,
      count: some.length,
      through: (start + some.length) / images.length,
    };
  }
}

/** Without the image's name: `42_cls_prob` gives `cls_prob`. */
function otherDatasets(datasets: string[], images: Set<string>): string[] {
  const kinds = datasets.map((dataset) => {
    const end = [...dataset.matchAll(/_/g)].findLast(({ index }) => images.has(dataset.slice(0, index)))?.index;
    return end === undefined ? dataset : dataset.slice(end + 1);
  });
  return [...new Set(kinds)].filter((kind) => kind !== 'features' && kind !== 'boxes');
}

/** In the file's order, so that it is read from front to back. */
function indexedImages(source: SourceFile, count: number): Hdf5Item['images'] {
  const path = idTableOf(source);
  if (!path) {
    throw new BoxwoodError('not-found', `its images have no ids: ${idTableName(source.path)} must be beside it`, {
      path: source.path,
    });
  }
  const table = withFile(path, (file) => asDict(decodePickle(file)));
  const images = Array.from(table, ([id, index]) => ({ name: String(id), index: Number(index) }));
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

export const readHdf5: ItemReader<Hdf5Item> = ({ path, layout, images, dropped }, visit) =>
  withHdf5(path, 'read', (file) => {
    const boxes = layout !== 'named' && file.dataset('spatial_features') ? 'spatial_features' : 'image_bb';
    const unread = layout === 'named' ? [] : file.names().filter((name) => name !== boxes && !READ.includes(name));
    const rowsOf = (read: (dataset: string) => NdArray): Regions => ({
      features: read('image_features'),
      boxes: read(boxes),
      dropped: unread,
    });
    const decoders = {
      fixed: (index: number): Regions =>
        rowsOf((dataset) => {
          const array = file.read(dataset, index, index + 1);
          return { ...array, shape: array.shape[0] === 1 ? array.shape.slice(1) : [0] };
        }),
      adaptive: (index: number): Regions => {
        const [start, end] = toNumbers(file.read('pos_boxes', index, index + 1));
        const rows = file.dataset('image_features')?.shape[0] ?? 0;
        if (start >= 0 && start <= end && end <= rows) return rowsOf((dataset) => file.read(dataset, start, end));
        throw new BoxwoodError('shape-mismatch', `its rows are ${start} to ${end}, but there are ${rows}`, {
          field: 'pos_boxes',
        });
      },
      named: (_index: number, name: string): Regions => {
        const best = file.dataset(`${name}_cls_prob`) && bestClasses(file.read(`${name}_cls_prob`), true);
        return {
          features: file.read(name + FEATURES_SUFFIX),
          boxes: file.read(`${name}_boxes`),
          conf: best?.conf,
          labels: { objects_id: best?.ids },
          dropped,
        };
      },
    };
    for (const { name, index } of images)
      visit({ name, place: { path, key: name }, decode: () => decoders[layout](index, name) });
    return 0;
  });
