// Photos by name, for image DBs and hits. They may be packed in a zip, or in a dataset's shards or Parquet.
import { readFile } from 'node:fs/promises';
import { BoxwoodError } from '../../base/errors.ts';
import { isDataset } from '../../data/datasets/dataset-file.ts';
import { Dataset } from '../../data/datasets/dataset.ts';
import { OpenCache } from '../../storage/open-cache.ts';
import { photosAt } from '../extraction/photo-source.ts';
import { shrinkPhoto, type ShownPhoto } from './shrink-photo.ts';

/** Each may hold a row group of Parquet, which the next photo is likely to lie in. */
const MOST_OPEN = 2;

interface Holder {
  names(): string[];
  read(name: string): Promise<Buffer>;
  close(): void;
}

const holders = new OpenCache((path) => (isDataset(path) ? openDataset(path) : openZip(path)), MOST_OPEN);
let reading: Promise<unknown> = Promise.resolve();

/** None where it cannot be read: the boxes are still worth showing. */
export function packedNames(path: string): string[] {
  try {
    return holders.get(path).names();
  } catch {
    return [];
  }
}

/** Without a `name`, `path` is the photo itself. */
export async function photoFile({
  path,
  name,
  size,
}: {
  path: string;
  name?: string;
  size: number;
}): Promise<ShownPhoto> {
  if (name === undefined) return shrinkPhoto(await readFile(path), size);
  const read = (): Promise<Buffer> => holders.get(path).read(name);
  return shrinkPhoto(await (reading = reading.then(read, read)), size);
}

function openZip(path: string): Holder {
  const zip = photosAt(path);
  return {
    names: () => zip.names,
    read: (name) => zip.reader.read(zip.memberOf(name)),
    close: () => zip.reader.close(),
  };
}

function openDataset(path: string): Holder {
  const dataset = new Dataset(path);
  const reader = dataset.memberReader();
  return {
    names: () => dataset.photoNames(),
    read(name) {
      const photos = dataset.photosCalled(name);
      if (photos.length === 1) return reader.read(photos[0]);
      throw new BoxwoodError('missing-image', 'no one photo has this name', { path, key: name });
    },
    close() {
      reader.close();
      dataset.close();
    },
  };
}
