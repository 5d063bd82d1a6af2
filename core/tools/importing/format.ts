// One layout that a dataset can be made from.
import type { BadItems } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import type { PassedOverList } from '../../base/passed-over.ts';
import type { DatasetWriter } from '../../data/datasets/dataset-writer.ts';
import type { TextTask } from '../../data/text/tasks.ts';
import type { LeftOutList } from './left-out.ts';
import type { PhotoReport } from './naming/photo-report.ts';

/** What the user says about the sources. A format obeys each of these, or it is refused. */
export interface SourceFlags {
  photos?: string;
  task?: TextTask;
  idField?: string;
  textField?: string;
  imageField?: string;
  targetField?: string;
  perImage?: number;
  split?: string;
}

/** Where samples go: into a dataset, or into a count for `inspect`. */
export type SampleSink = Pick<DatasetWriter, 'add' | 'container' | 'note' | 'noteTextColumns' | 'attach' | 'count'>;

/** The writer, with some of its ways changed. */
export function sinkOf(writer: SampleSink, changes: Partial<Pick<SampleSink, 'add' | 'attach'>>): SampleSink {
  return {
    get count() {
      return writer.count;
    },
    add: (sample) => writer.add(sample),
    attach: (attachment) => writer.attach(attachment),
    container: (kind, path) => writer.container(kind, path),
    note: (name, value) => writer.note(name, value),
    noteTextColumns: (names) => writer.noteTextColumns(names),
    ...changes,
  };
}

export interface TakenColumns extends Pick<SourceFlags, 'idField' | 'textField' | 'imageField'> {
  all: string[];
}

export interface Intake {
  flags: SourceFlags;
  threads?: number;
  context: Context;
  sink: SampleSink;
  bad: BadItems;
  /** Lines of a table that are no samples. */
  passedOver: PassedOverList;
  /** Files that belong to no sample. */
  leftOut: LeftOutList;
  /** The folders or zips in which named photos are looked for. If none was given, they are looked for near the names. */
  photoFolders: readonly string[];
  photoReport: PhotoReport;
  /** For `inspect`, which downloads nothing. */
  isCounting?: boolean;
  /** For a preview, which stops after so many samples. A reader that surveys its source first looks no further. */
  most?: number;
  /** Hears which columns were taken. */
  onColumns?(columns: TakenColumns): void;
  /** A folder for working files. */
  scratch: string;
}

export interface SampleFormat {
  /** Such as `WebDataset shards`. */
  title: string;
  obeys: readonly (keyof SourceFlags)[];
  /** Whether its sources only name their photos, so that a folder of photos given with them is where those are. */
  namesPhotos?: boolean;
  /** Those of the paths that this format reads, told by content and cheaply. Earlier formats have taken theirs. */
  claim(paths: readonly string[], flags: SourceFlags, context: Context): string[] | Promise<string[]>;
  /** The files of a source that may have thousands, each of which can be read alone. `inspect` reads only some. */
  parts?(path: string): string[];
  read(paths: readonly string[], intake: Intake): Promise<void>;
}
