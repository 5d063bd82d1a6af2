// What `inspect` says about the files from which text DBs are built.
import { silentContext, type Context } from '../base/context.ts';
import { formatCount, someOf } from '../base/wording.ts';
import { isParquet, openParquet } from '../formats/parquet.ts';
import { isPickle } from '../formats/pickle.ts';
import { readTextHead } from '../formats/text-input.ts';
import type { DatasetKind, Description, InspectOptions } from '../inspection/kind.ts';
import { isFile, readHead } from '../storage/files.ts';
import { countTexts, previewOf, type TextPreview } from './preview.ts';
import { isTextColumn } from './sources/columns.ts';
import { recognizeFile } from './sources/formats.ts';
import { ROW_NUMBER } from './tasks.ts';

const ROWS_SHOWN = 5;

export interface AnnotationsDescription extends Description, TextPreview {
  kind: 'annotations';
}

async function holdsAnnotations(path: string): Promise<boolean> {
  if (isParquet(path)) {
    // With vectors in it, it is the vectors' to describe.
    const { columns } = await openParquet(path);
    const hasVectors = columns.some(({ type, isList }) => isList && /FLOAT|DOUBLE/.test(type));
    return !hasVectors && columns.some(({ type }) => type === 'STRING');
  }
  const start = readHead(path, 1 << 16);
  if (isPickle(start)) return start.includes('ann_id') && start.includes('sentences');
  const head = await readTextHead(path);
  if (/^\s*(\{|\[\s*\{)/.test(head)) {
    const names = Array.from(head.slice(0, 1 << 16).matchAll(/"([\w ]{1,20})"\s*:/g), ([, name]) => name);
    const hasKnownList = /"(annotations|questions|images)"\s*:\s*\[\s*\{|"iid_to_ann_ids"/.test(head);
    const isByImage = /^\s*\{\s*"[^"]+\.(jpe?g|png|webp)"\s*:[\s[]*"/i.test(head);
    return hasKnownList || isByImage || names.some((name) => isTextColumn(name) || name === 'sentence2');
  }
  const { mapping, table, problem } = await recognizeFile(path, {}, silentContext());
  return Boolean(table?.hasHeader ? table.columns.some(isTextColumn) || (mapping?.text && mapping.image) : !problem);
}

export const annotationsKind: DatasetKind = {
  // What cannot be read as text or a table is some other kind's to explain.
  matches: async (path: string): Promise<boolean> => isFile(path) && holdsAnnotations(path).catch(() => false),

  async describe(path: string, _options: InspectOptions, context: Context): Promise<AnnotationsDescription> {
    const file = await recognizeFile(path, {}, context);
    const [preview, count] = [previewOf(file, ROWS_SHOWN), await countTexts(file, context)];
    const roles = Object.entries(preview.mapping).map(
      ([role, name]) => `${role} from ${name === ROW_NUMBER ? 'the row number' : `"${name}"`}`,
    );
    const facts: [string, string][] = [
      ['Format', preview.format],
      ['Task', preview.task],
      ['Items', formatCount(count)],
      ['Columns', someOf(preview.columns, 12)],
      ['Read as', roles.join(', ')],
      ['Problem', preview.problem?.message ?? ''],
    ];
    return { kind: 'annotations', title: 'Annotations', count, ...preview, facts: facts.filter(([, value]) => value) };
  },
};
