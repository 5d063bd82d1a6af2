// Reads photos where they lie: in a folder, a tar, a zip or a Parquet file. It needs no SQLite, so workers use it too.
import { join } from 'node:path';
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { isFile, isWithin } from '../../base/files.ts';
import { formatBytes, formatCount } from '../../base/wording.ts';
import { listZip, readZipEntry } from '../../formats/archives/zip.ts';
import { asBuffer } from '../../formats/bytes/byte-source.ts';
import { FileSource, withFile } from '../../formats/bytes/file-source.ts';
import { openBytes } from '../../formats/bytes/open.ts';
import { openParquet, readRowGroups, type RowGroup } from '../../formats/tables/parquet.ts';
import { requireContainer } from './containers.ts';
import type { Container, ContainerKind, Member } from './sample.ts';

export const MAX_MEMBER_BYTES = 256 << 20;
const MOST_OPEN_CONTAINERS = 64;
const TAR_HEADER_BYTES = 512;

interface OpenContainer {
  read(member: Member): Buffer | Promise<Buffer>;
  close?(): unknown;
}

/** These are quick only when read in the dataset's order: the rest is inflated or decoded to get at one member. */
export function isSequential(kind: ContainerKind): boolean {
  return kind === 'tar.gz' || kind === 'parquet';
}

export class MemberReader {
  readonly #dataset: string;
  readonly #containers: ReadonlyMap<number, Container>;
  readonly #places = new Map<number, string>();
  /** Least recently opened first. */
  readonly #open = new Map<number, OpenContainer>();

  constructor(dataset: string, containers: readonly Container[]) {
    this.#dataset = dataset;
    this.#containers = new Map(containers.map((container) => [container.number, container]));
  }

  /** Where the container is now. It throws if it is gone or has changed. */
  placeOf(number: number): string {
    let place = this.#places.get(number);
    if (!place) this.#places.set(number, (place = requireContainer(this.#dataset, this.#container(number))));
    return place;
  }

  /**
   * Await one read before the next. A photo that is not there is a `missing-image` error. A file in a folder must still
   * have the member's size, unless that is left out.
   */
  async read(member: Member): Promise<Buffer> {
    const { container, name } = member;
    if (container === undefined) {
      throw new BoxwoodError('missing-image', 'the dataset names this photo, but has no file for it', { key: name });
    }
    const path = this.placeOf(container);
    try {
      requireWithinLimit(member.size ?? 0);
      return await this.#opened(container, path).read(member);
    } catch (error) {
      throw toBoxwoodError(error, { path, key: name });
    }
  }

  close(): void {
    for (const number of this.#open.keys()) this.#close(number);
  }

  #container(number: number): Container {
    const container = this.#containers.get(number);
    if (container && Object.hasOwn(OPENERS, container.kind)) return container;
    throw new BoxwoodError('corrupt', `a photo lies in container ${number}, which is not listed`, {
      path: this.#dataset,
    });
  }

  #opened(number: number, path: string): OpenContainer {
    let open = this.#open.get(number);
    if (open) return open;
    const { kind } = this.#container(number);
    for (const other of this.#open.keys()) {
      // A sequential one holds a row group or a stream's buffers.
      if (this.#open.size >= MOST_OPEN_CONTAINERS || isSequential(this.#container(other).kind)) this.#close(other);
    }
    this.#open.set(number, (open = OPENERS[kind](path)));
    return open;
  }

  #close(number: number): void {
    this.#open.get(number)?.close?.();
    this.#open.delete(number);
  }
}

const OPENERS: Record<ContainerKind, (path: string) => OpenContainer> = {
  folder: openFolder,
  tar: openTar,
  'tar.gz': openGzippedTar,
  zip: openZip,
  parquet: openParquetCells,
};

function requireWithinLimit(size: number): void {
  if (size <= MAX_MEMBER_BYTES) return;
  throw new BoxwoodError(
    'limit-exceeded',
    `it has ${formatBytes(size)}; the limit is ${formatBytes(MAX_MEMBER_BYTES)}`,
  );
}

function changed(what: string): BoxwoodError {
  return new BoxwoodError('changed-source', `it has changed since the dataset was made: ${what}`);
}

function openFolder(folder: string): OpenContainer {
  return {
    read({ name, size }: Member): Buffer {
      const path = join(folder, name);
      if (!isWithin(folder, path)) throw new BoxwoodError('missing-image', 'this path leaves the photo folder');
      if (!isFile(path)) {
        const hint = 'After "boxwood dataset scan", --where "problem IS NULL" leaves such samples out.';
        throw new BoxwoodError('missing-image', 'there is no such photo', {}, { hint });
      }
      return withFile(path, (file) => {
        requireWithinLimit(file.size);
        if (size === undefined || size === file.size) return file.read(0, file.size);
        const reason = `it had ${formatCount(size)} bytes, and now has ${formatCount(file.size)}`;
        const hint = 'If the change is meant, run "boxwood dataset scan".';
        throw new BoxwoodError('changed-source', reason, { path }, { hint });
      });
    },
  };
}

/** The fingerprint only samples a large file, so each member's own header is checked too. */
function afterTarHeader(bytes: Buffer): Buffer {
  const size = parseInt(bytes.toString('latin1', 124, 136), 8);
  if (size !== bytes.length - TAR_HEADER_BYTES) throw changed('the member is no longer in its place');
  return bytes.subarray(TAR_HEADER_BYTES);
}

function openTar(path: string): OpenContainer {
  const file = new FileSource(path);
  return {
    read: ({ offset = 0, size = 0 }) => afterTarHeader(file.read(offset - TAR_HEADER_BYTES, TAR_HEADER_BYTES + size)),
    close: () => file.close(),
  };
}

function openGzippedTar(path: string): OpenContainer {
  let chunks = openBytes(path);
  /** The chunks that reach into the last member or past it, and where the first of them begins. */
  let held: Buffer[] = [];
  let heldFrom = 0;
  let heldTo = 0;
  const close = (): unknown => chunks.return(undefined).catch(() => {});
  /** A sample's members may be asked for in any order. */
  const LOOK_BACK_BYTES = 16 << 20;
  return {
    async read({ offset = 0, size = 0 }: Member): Promise<Buffer> {
      const start = offset - TAR_HEADER_BYTES;
      if (start < heldFrom) {
        close();
        chunks = openBytes(path);
        held = [];
        heldFrom = heldTo = 0;
      }
      while (heldTo < offset + size) {
        const next = await chunks.next();
        if (next.done) throw changed('the tar ends before this member');
        held.push(next.value);
        heldTo += next.value.length;
        while (held.length > 1 && heldFrom + held[0].length < start - LOOK_BACK_BYTES) {
          heldFrom += held[0].length;
          held.shift();
        }
      }
      const bytes = Buffer.allocUnsafe(TAR_HEADER_BYTES + size);
      let chunkStart = heldFrom;
      for (const chunk of held) {
        const from = Math.max(0, start - chunkStart);
        if (from < chunk.length && chunkStart < offset + size) chunk.copy(bytes, Math.max(0, chunkStart - start), from);
        chunkStart += chunk.length;
      }
      return afterTarHeader(bytes);
    },
    close,
  };
}

function openZip(path: string): OpenContainer {
  const entries = new Map(withFile(path, listZip).map((entry) => [entry.headerOffset, entry]));
  const file = new FileSource(path);
  return {
    read({ offset = -1, size }: Member): Buffer {
      const entry = entries.get(offset);
      if (!entry || entry.size !== size) throw changed('the member is no longer in its place');
      return readZipEntry(file, entry, MAX_MEMBER_BYTES);
    },
    close: () => file.close(),
  };
}

function openParquetCells(path: string): OpenContainer {
  /** The last row group of each column. */
  const groups = new Map<string, RowGroup>();
  let file: ReturnType<typeof openParquet> | undefined;
  return {
    async read({ field = '', offset: row = 0, item }: Member): Promise<Buffer> {
      let group = groups.get(field);
      if (!group || row < group.firstRow || row >= group.firstRow + group.rowCount) {
        groups.delete(field);
        group = (await readRowGroups(await (file ??= openParquet(path)), [field], row, false).next()).value as RowGroup;
        if (!group) throw changed(`there is no row ${row}`);
        groups.set(field, group);
      }
      const cell = group.columns[0][row - group.firstRow];
      const value = item === undefined ? cell : (cell as unknown[] | undefined)?.[item];
      const bytes = value instanceof Uint8Array ? value : (value as { bytes?: unknown } | undefined)?.bytes;
      if (!(bytes instanceof Uint8Array)) throw changed(`row ${row} has no bytes in "${field}"`);
      return asBuffer(bytes);
    },
  };
}
