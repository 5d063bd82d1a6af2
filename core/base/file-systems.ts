import { statfsSync } from 'node:fs';

type FileSystem = 'ext4' | 'xfs' | 'tmpfs' | 'nfs' | 'other';

/** By Linux's numbers for them. */
const FILE_SYSTEMS: Record<number, FileSystem> = {
  0xef53: 'ext4',
  0x58465342: 'xfs',
  0x01021994: 'tmpfs',
  0x6969: 'nfs',
};

export function fileSystemOf(path: string): FileSystem {
  return FILE_SYSTEMS[statfsSync(path).type] ?? 'other';
}
