// The workers' part of a scan: read files, hash them and decode them.
import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { toBoxwoodError } from '../../base/errors.ts';
import { defineTask } from '../../base/threads/tasks.ts';
import { MemberReader } from '../../data/datasets/member-reader.ts';
import type { Container, Member } from '../../data/datasets/sample.ts';
import { asBuffer } from '../../formats/bytes/byte-source.ts';
import { photoFormat } from '../../formats/photos/photo-header.ts';
import { examine, type Picture } from './examine.ts';
import { inTurn } from './in-turn.ts';
import type { Problem } from './problems.ts';

export interface FileJob {
  file: number;
  member: Member;
  /** That of its archive; for a file in a folder, the one that it had when it was last examined. */
  stamp: string | null;
  isInFolder: boolean;
  /** From a sequential container, which the main thread reads. */
  content?: Uint8Array | Problem;
}

export interface ExaminedFile {
  file: number;
  /** Null if it must be tried again the next time. */
  stamp: string | null;
  size?: number;
  problem?: Problem;
  picture?: Picture & { sha256: Uint8Array };
}

export interface ReadingSetup {
  dataset: string;
  containers: Container[];
  lock: Int32Array;
}

/** A placeholder that recurs is decoded once by each thread. */
const PICTURES_REMEMBERED = 4096;

/** Gives null for a file that has not changed. */
export const examineFiles = defineTask(import.meta.url, 'examinePhotos', (setup: ReadingSetup) => {
  const known = new Map<string, Picture>();

  async function examineFile(job: FileJob, reader: MemberReader): Promise<ExaminedFile | null> {
    const { file, member, isInFolder } = job;
    const stamp = isInFolder ? stampOf(join(reader.placeOf(member.container ?? -1), member.name)) : job.stamp;
    if (isInFolder && stamp !== null && stamp === job.stamp) return null;
    const content = job.content ?? (await readOrProblem(reader, member, isInFolder));
    if (typeof content === 'string') return { file, stamp: null, problem: content };
    const bytes = asBuffer(content);
    const sha256 = createHash('sha256').update(bytes).digest();
    const key = sha256.toString('latin1');
    if (known.size >= PICTURES_REMEMBERED) known.clear();
    const picture = known.get(key) ?? (await examine(bytes, photoFormat(bytes) ?? unsignedFormat(member), setup.lock));
    known.set(key, picture);
    return { file, stamp, size: bytes.length, picture: { ...picture, sha256 } };
  }

  const reader = new MemberReader(setup.dataset, setup.containers);
  return inTurn(
    async (jobs: FileJob[]) => {
      const results = [];
      for (const job of jobs) results.push(await examineFile(job, reader));
      return results;
    },
    [reader],
  );
});

/** A fault of one file is its problem. A container that has changed, or a failing disk, stops the scan. */
export async function readOrProblem(
  reader: MemberReader,
  member: Member,
  isInFolder: boolean,
): Promise<Buffer | Problem> {
  try {
    return await reader.read(isInFolder ? { ...member, size: undefined } : member);
  } catch (thrown) {
    const { code } = toBoxwoodError(thrown);
    if (code === 'missing-image') return 'missing';
    if (code === 'limit-exceeded') return 'too-large';
    const isOwnFault = isInFolder ? code === 'permission-denied' : ['corrupt', 'unsupported-format'].includes(code);
    if (isOwnFault) return 'unreadable';
    throw thrown;
  }
}

/** Null if that fails; reading the file then says why. */
function stampOf(path: string): string | null {
  try {
    return changeStampOf(path);
  } catch {
    return null;
  }
}

export function changeStampOf(path: string): string {
  const { size, mtimeMs } = statSync(path);
  return `${size} ${mtimeMs}`;
}

/** These begin with no mark of their own. */
function unsignedFormat({ name }: Member): string | undefined {
  return /\.(tga|dib|pcx|orf|raf|rw2|cr3)$/i.exec(name)?.[1].toLowerCase();
}
