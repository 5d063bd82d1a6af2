// The first samples of a source, as a small dataset that the window shows while the whole is read.
import { BadItems } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { PassedOverList } from '../../base/passed-over.ts';
import { writeDataset } from '../../data/datasets/write-dataset.ts';
import { claimAll } from './create.ts';
import { sinkOf, type Intake, type SourceFlags, type TakenColumns } from './format.ts';
import { LeftOutList } from './left-out.ts';
import { PhotoReport } from './naming/photo-report.ts';

const SAMPLES_OF_A_PREVIEW = 96;

/** What `dataset create` is given, but for its output. */
export interface SourceChoice extends Pick<SourceFlags, 'photos' | 'idField' | 'textField' | 'imageField'> {
  sources: string[];
  skipBad?: boolean;
}

/** What was chosen without being asked. */
export interface SourceReading {
  /** The title of its format. */
  readAs: string;
  /** Where the source only names its photos: the folders in which they were found. */
  photoFolders?: string[];
  hasPhotos: boolean;
  /** Of a table. */
  columns?: TakenColumns;
}

export async function writePreview(choice: SourceChoice, out: string, context: Context): Promise<SourceReading> {
  const { sources, skipBad: _skipBad, ...flags } = choice;
  // The job that reads the whole gives the warnings, and meets the bad items.
  const quiet = { ...context, warn() {}, progress() {} };
  const { claims, photoFolders } = await claimAll(sources, flags, quiet);
  const [{ format, paths }] = claims;
  const [photoReport, bad, enough] = [new PhotoReport(), new BadItems(true), new AbortController()];
  let columns: TakenColumns | undefined;
  await writeDataset({ out, force: true, sources }, quiet, async (writer, scratch) => {
    const sink = sinkOf(writer, {
      add(sample) {
        if (!enough.signal.aborted) writer.add(sample);
        if (writer.count === SAMPLES_OF_A_PREVIEW) enough.abort();
      },
      attach() {},
    });
    const intake: Intake = {
      ...{ flags, sink, scratch, photoFolders, photoReport, bad },
      context: { ...quiet, signal: AbortSignal.any([context.signal, enough.signal]) },
      passedOver: new PassedOverList(),
      leftOut: new LeftOutList(),
      threads: 1,
      most: SAMPLES_OF_A_PREVIEW,
      onColumns: (taken) => (columns ??= taken),
    };
    await format.read(paths, intake).catch((error) => {
      if (!enough.signal.aborted) throw error;
    });
    bad.requireSome(writer.count, 'sample', { path: sources[0] });
  });
  return {
    readAs: format.title,
    photoFolders: format.namesPhotos ? [...photoReport.folders] : undefined,
    hasPhotos: !format.namesPhotos || photoReport.folders.size > 0,
    columns,
  };
}
