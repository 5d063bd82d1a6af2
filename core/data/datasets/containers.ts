// Links from a dataset to the folders and files that hold its photos.
import { BoxwoodError } from '../../base/errors.ts';
import { fingerprintOf } from '../../storage/fingerprint.ts';
import { Links, makeLinks, type Link, type LinkTarget } from '../../storage/links.ts';
import type { Container, ContainerKind } from './sample.ts';

/** There may be thousands of shards, and each is checked before its first photo is shown. */
const FINGERPRINT_BYTES = 64 << 10;

/** A folder has no fingerprint: adding one photo must not lock all others away. Each photo's size is checked instead. */
export function linkToContainer(dataset: string, kind: ContainerKind, path: string): Link {
  const fingerprint = kind === 'folder' ? undefined : fingerprintOf(path, FINGERPRINT_BYTES);
  return makeLinks(dataset, path, [{ path, fingerprint }])[0] ?? { path };
}

export function followContainer(dataset: string, { link }: Container): LinkTarget {
  return new Links(dataset, [link]).follow(link.path);
}

/** Where the container is now. It must be as it was, or a photo could be paired with another's text. */
export function requireContainer(dataset: string, container: Container): string {
  const { path, state } = followContainer(dataset, container);
  if (state === 'found') return path;
  const role = `the dataset ${dataset} has its photos here`;
  if (state === 'changed') {
    const hint = 'Put the old file back, or create the dataset again.';
    throw new BoxwoodError('changed-source', `${role}, and the file has changed`, { path }, { hint });
  }
  const hint = 'If it has moved, say where to with "boxwood dataset relink".';
  throw new BoxwoodError('not-found', `${role}, and it is gone`, { path }, { hint });
}
