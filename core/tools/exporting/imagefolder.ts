// Hugging Face's imagefolder: a folder for each split, with its photos and a table of metadata.
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { removeTree } from '../../base/files.ts';
import { someOf } from '../../base/wording.ts';
import { jsonText } from '../../data/datasets/field-values.ts';
import type { FieldValue } from '../../data/datasets/sample.ts';
import { sampleStorer } from '../../data/datasets/stored-sample.ts';
import { linesIn, MAX_LINE_BYTES, wholeLines } from '../../formats/bytes/lines.ts';
import { openBytes } from '../../formats/bytes/open.ts';
import { parsePythonJson, type PyDict } from '../../formats/json/python-json.ts';
import { splitNamedBy } from '../importing/splits.ts';
import { columnsOf, holdsType, namesFiles, type Columns } from './column-types.ts';
import type { ExportFormat, Plan, Written } from './format.ts';
import { framedFile } from './framed-file.ts';
import { cellsOf, parquetFile } from './parquet-file.ts';
import { photoWriter } from './photo-files.ts';
import { layOutRecords } from './record-layout.ts';

const ROW_GROUP_BYTES = 4 << 20;

export const imagefolder: ExportFormat<Uint8Array> = {
  title: 'an imagefolder',
  obeys: ['metadata'],
  batchBytes: 4 << 20,
  async plan(chosen, _flags, context) {
    if (chosen.survey.mostPhotos === 0) {
      const reason = 'an imagefolder needs photos, and these samples have none';
      throw new BoxwoodError('empty-input', reason, { path: chosen.dataset.folder });
    }
    const isTaken = (key: string): boolean => key === 'image' || key === 'images' || namesFiles(key);
    return { layout: await layOutRecords(chosen, { isTable: true, holdsBytes: false, isTaken }, context) };
  },
  fileName: (split) => `${split}/metadata.jsonl`,
  dataFiles: (split) => `${split}/**`,

  encoder({ folder, layout, mostPhotos }, dataset) {
    const [recordOf, writePhotos] = [sampleStorer(layout), photoWriter(dataset)];
    return (samples, split) => {
      // Where no folder names a split, `datasets` splits by words such as `val` in the files' names.
      const keepsStem = splitNamedBy(split) ? undefined : (stem: string): boolean => !splitNamedBy(stem);
      const records = samples.map((loaded) => {
        const paths = writePhotos(join(folder, split), loaded, keepsStem);
        // `datasets` fails on an empty list of photos, but not on a null in it.
        const listed = paths.length > 0 ? paths : [null];
        const photos: [string, FieldValue] = mostPhotos > 1 ? ['file_names', listed] : ['file_name', listed[0]];
        return new Map([photos, ...recordOf(loaded.sample)]);
      });
      const lines = records.map((record) => `${jsonText(record as PyDict)}\n`);
      return { payload: Buffer.from(lines.join('')), seen: columnsOf(records) };
    };
  },

  open: (path) => framedFile(path),

  async finish(written, plan, _chosen, context) {
    const { layout, mostPhotos, flags } = plan;
    const misread = someOf(misreadColumns(written));
    const isParquet = flags.metadata === 'parquet' || (flags.metadata === undefined && misread !== '');
    for (const { name, files } of isParquet ? written.splits : []) {
      const lines = join(plan.folder, files[0].name);
      files[0].name = `${name}/metadata.parquet`;
      await rewriteAsParquet(lines, join(plan.folder, files[0].name), plan, context);
    }
    const note = isParquet
      ? `The metadata is in metadata.parquet, since "datasets" would misjudge the type of ${misread} in JSON Lines.`
      : `"datasets" will misjudge the type of ${misread} in metadata.jsonl, and may refuse it. Use --metadata parquet.`;
    return {
      features: new Map([mostPhotos > 1 ? ['images', { list: 'image' }] : ['image', 'image'], ...layout.columns]),
      notes: misread === '' || flags.metadata === 'parquet' ? [] : [note],
    };
  },
};

/** `datasets` infers types from the start of each split's file, card or no card, and wants them to agree. */
function misreadColumns({ seen, seenFirst }: Written): string[] {
  return [...seen].flatMap(([name, type]) => {
    const isKnownEarly = seenFirst.every((first) => isDeepStrictEqual(first.get(name), type));
    return isKnownEarly && !holdsType(type, 'other date') ? [] : `"${name}"`;
  });
}

async function rewriteAsParquet(
  from: string,
  to: string,
  { layout, mostPhotos }: Plan,
  context: Context,
): Promise<void> {
  const columns: Columns = new Map([
    mostPhotos > 1 ? ['file_names', { list: 'string' }] : ['file_name', 'string'],
    ...layout.columns,
  ]);
  const file = await parquetFile(to, columns);
  for await (const lines of wholeLines(openBytes(from), MAX_LINE_BYTES, ROW_GROUP_BYTES)) {
    await checkpoint(context);
    const records = Array.from(linesIn(lines), (line) => parsePythonJson(line.toString()) as PyDict);
    await file.add({ payload: cellsOf(records, columns) });
  }
  await file.finish();
  removeTree(from);
}
