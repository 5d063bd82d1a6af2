// The photos of a folder, a zip or a dataset, each with a stamp that changes when it does.
import { statSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { MemberReader } from '../../data/datasets/member-reader.ts';
import type { Container, Member } from '../../data/datasets/sample.ts';
import type { FileTree } from '../importing/file-tree.ts';
import { isPhoto } from '../importing/photos.ts';

/** Their paths from the top, sorted. These are the photos that `dataset create` finds there. */
export function photosIn(tree: FileTree): string[] {
  return Array.from(tree.folders())
    .flatMap(({ folder, files }) =>
      files.filter((name) => isPhoto(tree, folder, name)).map((name) => posix.join(folder, name)),
    )
    .sort();
}

export function fileStamp(path: string): string {
  const { size, mtimeMs } = statSync(path);
  return `${size}:${mtimeMs}`;
}

/** A container that is gone or has changed is an error here, and not a run of bad items. */
export function photoStamps(listed: Container[], reader: MemberReader): (photo: Member) => string {
  const containers = new Map(listed.map((container) => [container.number, container]));
  return ({ container, name, field, offset, size, item }) => {
    if (container === undefined) return '';
    const place = reader.placeOf(container);
    const { kind, link } = containers.get(container) ?? {};
    const file = kind === 'folder' ? statSync(join(place, name), { throwIfNoEntry: false }) : undefined;
    return JSON.stringify([link?.fingerprint, field, offset, size, item, file?.size, file?.mtimeMs]);
  };
}
