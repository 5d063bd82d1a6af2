// What `inspect` says about the files from which text DBs are built.
import { silentContext, type Context } from '../../base/context.ts';
import { isFile } from '../../base/files.ts';
import { formatCount, someOf } from '../../base/wording.ts';
import { readHead } from '../../formats/bytes/file-source.ts';
import { isPickle } from '../../formats/python/pickle.ts';
import { isParquet, openParquet } from '../../formats/tables/parquet.ts';
import { readTextHead } from '../../formats/text/text-input.ts';
import { isPhotoName } from '../images/image-names.ts';
import { FACT, type Description, type InspectOptions, type KindReader } from '../kind.ts';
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
  const bytes = readHead(path, 1 << 16);
  if (isPickle(bytes)) return bytes.includes('ann_id') && bytes.includes('sentences');
  const head = await readTextHead(path);
  if (/^\s*(\{|\[\s*\{)/.test(head)) {
    const start = head.slice(0, 1 << 16);
    // pandas lists the names under "columns". Those with a number are words, as in a vocabulary.
    const listed = /^\s*\{\s*"columns"\s*:\s*\[([^\]]*)/.exec(start)?.[1].split(',') ?? [];
    const names = [...listed, ...Array.from(start.matchAll(/"([\w ]{1,20})"\s*:\s*[^\s\d]/g), ([, name]) => name)];
    const hasKnownList = /"(annotations|questions|images)"\s*:\s*\[\s*\{|"iid_to_ann_ids"/.test(head);
    const isByImage = isPhotoName(/^\s*\{\s*"([^"]+)"\s*:[\s[]*"/.exec(head)?.[1] ?? '');
    if (hasKnownList || isByImage || names.some((name) => isTextColumn(name) || /^(sentence2|input_ids)$/.test(name)))
      return true;
    return /"yes"\s*:\s*\d/.test(head) && !(await recognizeFile(path, {}, silentContext())).problem;
  }
  const { mapping, table, problem } = await recognizeFile(path, {}, silentContext());
  return Boolean(table?.hasHeader ? table.columns.some(isTextColumn) || (mapping?.text && mapping.image) : !problem);
}

export const annotationsKind: KindReader = {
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
      [FACT.readAs, roles.join(', ')],
      [FACT.problem, preview.problem?.message ?? ''],
    ];
    return { kind: 'annotations', title: 'Annotations', count, ...preview, facts: facts.filter(([, value]) => value) };
  },
};
