import { join } from 'node:path';
import { isFolder } from '../../base/files.ts';
import { formatBytes, formatCount } from '../../base/wording.ts';
import type { KindReader, Description } from '../../data/kind.ts';
import { tarHead } from '../../formats/archives/tar.ts';
import { readHead } from '../../formats/bytes/file-source.ts';
import { MANIFEST_FILE, type Manifest } from './manifest.ts';
import { unpackedFolder } from './members.ts';
import { readManifest } from './read-manifest.ts';

export interface PackageDescription extends Description, Pick<Manifest, 'datasets' | 'files'> {
  kind: 'package';
  bytes: number;
  /** Of one that is unpacked: where its files are. */
  folder?: string;
}

export const packageKind: KindReader = {
  matches(path: string): boolean {
    if (!isFolder(path)) return tarHead(path)?.includes('"boxwood-package"') ?? false;
    const folder = unpackedFolder(path);
    return folder !== undefined && readHead(join(folder, MANIFEST_FILE), 256).includes('"boxwood-package"');
  },

  async describe(path: string): Promise<PackageDescription> {
    const { title, createdBy, datasets, files } = (await readManifest(path)).manifest;
    const bytes = files.reduce((sum, file) => sum + file.bytes, 0);
    const lines = datasets.map(
      ({ path: name, kind, count }) => `${name} (${kind}${count === undefined ? '' : `, ${formatCount(count)}`})`,
    );
    const facts: [string, string][] = [
      ['Title', title],
      ['Holds', lines.join('\n')],
      ['Files', `${formatCount(files.length)}, ${formatBytes(bytes)}`],
      ['Packed by', createdBy],
    ];
    const folder = isFolder(path) ? unpackedFolder(path) : undefined;
    return { kind: 'package', title: 'Package', count: files.length, bytes, folder, datasets, files, facts };
  },
};
