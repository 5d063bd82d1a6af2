// Reads the files of samples, from where they lie or from a spool.
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import type { Dataset } from '../../data/datasets/dataset.ts';
import type { MemberReader } from '../../data/datasets/member-reader.ts';
import type { Member, Sample } from '../../data/datasets/sample.ts';
import { FileSource } from '../../formats/bytes/file-source.ts';
import { formatByName, photoFormat } from '../../formats/photos/photo-header.ts';
import type { Appender } from '../../storage/appender.ts';
import type { ExportFormat, FormatFlags, LoadedSample } from './format.ts';

const LENGTH_BYTES = 4;

export class SampleLoader {
  readonly #reader: MemberReader;
  readonly #format: ExportFormat;
  readonly #flags: FormatFlags;
  readonly #spool: FileSource | undefined;

  constructor(dataset: Dataset, format: ExportFormat, flags: FormatFlags, spool?: string) {
    this.#reader = dataset.memberReader();
    this.#format = format;
    this.#flags = flags;
    this.#spool = spool === undefined ? undefined : new FileSource(spool);
  }

  /** An error names the sample. With a spool, `spooledAt` is what `spoolSample` returned. */
  async load(sample: Sample, spooledAt = 0): Promise<LoadedSample> {
    const read = (member: Member): Buffer | Promise<Buffer> => {
      if (!this.#spool) return this.#reader.read(member);
      const length = this.#spool.read(spooledAt, LENGTH_BYTES).readUInt32LE();
      spooledAt += LENGTH_BYTES + length;
      return this.#spool.read(spooledAt - length, length);
    };
    const loaded: LoadedSample = { sample, photos: [], extras: [] };
    let member: Member | undefined;
    try {
      this.#format.requireFit?.(sample);
      for (member of this.#flags.keepPaths ? [] : sample.photos) {
        const bytes = await read(member);
        loaded.photos.push({ member, bytes, extension: extensionOf(member, bytes) });
      }
      for (member of this.#format.carriesExtras ? sample.extras : []) {
        loaded.extras.push({ member, bytes: await read(member) });
      }
    } catch (thrown) {
      const error = toBoxwoodError(thrown);
      if (error.code === 'internal') throw error;
      const reason = member && member.name !== sample.id ? `${member.name}: ${error.reason}` : error.reason;
      throw new BoxwoodError(
        error.code,
        reason,
        { ...error.place, key: sample.id },
        { hint: error.hint, cause: error },
      );
    }
    return loaded;
  }

  close(): void {
    this.#reader.close();
    this.#spool?.close();
  }
}

/** Appends a sample's files, each after its length, and returns where they begin. */
export function spoolSample(spool: Appender, { photos, extras }: LoadedSample): number {
  const start = spool.size;
  const length = Buffer.alloc(LENGTH_BYTES);
  for (const { bytes } of [...photos, ...extras]) {
    length.writeUInt32LE(bytes.length);
    spool.append(length);
    spool.append(bytes);
  }
  return start;
}

function extensionOf({ name, field = '' }: Member, bytes: Buffer): string {
  const format = photoFormat(bytes) ?? formatByName(name) ?? formatByName(`.${field}`);
  if (!format) throw new BoxwoodError('unknown-format', 'neither its bytes nor its name show a type of picture');
  return format === 'jpeg' ? 'jpg' : format;
}
