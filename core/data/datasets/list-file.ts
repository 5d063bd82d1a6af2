// `dataset list --out`: samples as JSON, JSON Lines or CSV, or their ids alone.
import { appendFileSync, writeFileSync } from 'node:fs';
import { extname } from 'node:path';
import { checkpoint, type Context } from '../../base/context.ts';
import type { PyValue } from '../../formats/json/python-json.ts';
import { spreadsheetHeading, spreadsheetRows } from '../../formats/tables/csv-writer.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { writeIdList } from '../../storage/id-list-file.ts';
import type { Dataset } from './dataset.ts';
import { jsonText, jsonValue } from './field-values.ts';
import type { FieldValue, Sample } from './sample.ts';

interface ListFormat {
  start: string;
  batch(samples: Sample[], isFirst: boolean): string;
  end: string;
}

export function writeList(
  dataset: Dataset,
  rows: Uint32Array,
  output: { path: string; force: boolean },
  context: Context,
): Promise<void> {
  const format = formatFor(extname(output.path).toLowerCase(), dataset);
  return writeOutput({ ...output, sources: [dataset.folder] }, context, async ({ path }) => {
    if (!format)
      return writeIdList(
        path,
        Array.from(rows, (row) => dataset.idOf(row) ?? ''),
      );
    writeFileSync(path, format.start);
    let done = 0;
    for (const samples of dataset.batches(rows)) {
      context.progress({ stage: 'Listing', done, total: rows.length, unit: 'samples' });
      await checkpoint(context);
      appendFileSync(path, format.batch(samples, done === 0));
      done += samples.length;
    }
    appendFileSync(path, format.end);
  });
}

function formatFor(extension: string, dataset: Dataset): ListFormat | undefined {
  if (extension === '.jsonl') {
    return { start: '', batch: (samples) => samples.map((sample) => `${sampleJson(sample)}\n`).join(''), end: '' };
  }
  if (extension === '.json') {
    const batch: ListFormat['batch'] = (samples, isFirst) =>
      (isFirst ? '\n' : ',\n') + samples.map(sampleJson).join(',\n');
    return { start: '[', batch, end: '\n]\n' };
  }
  if (extension !== '.csv') return undefined;
  const start = spreadsheetHeading(['id', 'photos', 'texts', 'tags', ...dataset.fields.map(({ name }) => name)]);
  return { start, batch: (samples) => spreadsheetRows(samples.map(sampleCells)), end: '' };
}

function sampleJson({ id, texts, photos, fields, tags }: Sample): string {
  return jsonText(
    new Map<string, PyValue>([
      ['id', id],
      ['texts', texts.map(({ text }) => text)],
      ['photos', photos.map(({ name }) => name)],
      ['fields', new Map(Array.from(fields, ([name, value]) => [name, jsonValue(value)]))],
      ['tags', tags],
    ]),
  );
}

function sampleCells({ id, texts, photos, fields, tags }: Sample): (string | number | bigint)[] {
  const cell = (field: FieldValue): string | number | bigint => {
    const value = jsonValue(field) ?? '';
    return typeof value === 'object' || typeof value === 'boolean' ? jsonText(value) : value;
  };
  const lists = [photos.map(({ name }) => name), texts.map(({ text }) => text), tags];
  return [id, ...lists.map((list) => list.join('\n')), ...Array.from(fields.values(), cell)];
}
