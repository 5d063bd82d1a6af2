// What `inspect` says about the files from which text DBs are built.
import { basename } from 'node:path';
import { silentContext, type Context } from '../../base/context.ts';
import { isFile } from '../../base/files.ts';
import { formatCount, someOf } from '../../base/wording.ts';
import { readHead } from '../../formats/bytes/file-source.ts';
import { plainStart } from '../../formats/bytes/gzip.ts';
import { startsPickled } from '../../formats/tables/pickled.ts';
import { toBoxwoodError } from '../../base/errors.ts';
import { isParquet, openParquet } from '../../formats/tables/parquet.ts';
import { FACT, type Description, type InspectOptions, type KindReader } from '../kind.ts';
import { countTexts, previewOf, type TextPreview } from './preview.ts';
import { isTextColumn } from './sources/columns.ts';
import { recognizeFile } from './sources/formats.ts';
import { idText, shown } from './sources/items.ts';
import { WORDS } from './sources/text-fields.ts';
import { ROW_NUMBER } from './tasks.ts';
import { TASK_TITLES } from './tasks.ts';

const ROWS_SHOWN = 5;
/** Notes that come with a download. Prose can pass for captions. */
export const NOTES = /^(readme|licen[cs]e|source|notice|citation)\b/i;

export interface AnnotationsDescription extends Description, TextPreview {
  kind: 'annotations';
}

/** A word for a text, or a few words, as the start of a pickle of annotations has. */
const PICKLED_TEXT = /caption|question|sentence|text|phrase|ann_id|[a-z]+ [a-z]+ [a-z]+/i;

/** Whether `text build` finds texts in it. A table that is mostly vectors is the vectors' to describe. */
async function holdsAnnotations(path: string, context: Context): Promise<boolean> {
  if (NOTES.test(basename(path)) && /^[A-Z]+$|\.(md|txt)$/.test(basename(path))) return false;
  if (isParquet(path)) {
    const { columns } = await openParquet(path);
    if (columns.some(({ type, isList }) => isList && /FLOAT|DOUBLE/.test(type))) return false;
    const dimensions = columns.filter(({ name, type }) => /FLOAT|DOUBLE/.test(type) && /\d$/.test(name));
    if (2 * dimensions.length <= columns.length && columns.some(({ type }) => type === 'STRING')) return true;
  }
  const bytes = plainStart(readHead(path, 1 << 16));
  const start = bytes.toString('latin1');
  // Reading a pickle of vectors whole would take long.
  if (startsPickled(bytes) && !PICKLED_TEXT.test(start)) return false;
  try {
    const { mapping, table, json, format, problem } = await recognizeFile(path, {}, { ...context, warn() {} });
    // A map from names to ids, such as a text DB's img2txts.json, has the form of one from images to captions.
    if (table && json?.header.has(String(idText(table.sample[0]?.get('image'))))) {
      return WORDS.test(String(idText([table.sample[0].get('caption')].flat()[0])));
    }
    if (!table || !format.takesFields || table.columns.some(isTextColumn)) return true;
    if (!table.hasHeader) return !problem;
    const cells = [...(table.sample.at(0)?.values() ?? [])].flat();
    const isMostlyNumbers = 3 * cells.filter((cell) => /\d\.\d/.test(shown(cell))).length > cells.length;
    return mapping?.text
      ? Boolean(mapping.image) || !isMostlyNumbers
      : toBoxwoodError(problem).code === 'ambiguous' && !isMostlyNumbers;
  } catch (error) {
    // Describing it then says where it is broken.
    return toBoxwoodError(error).code === 'bad-json' && /^\s*(\[\s*)?\{/.test(start);
  }
}

export const annotationsKind: KindReader = {
  // What cannot be read as text or a table is some other kind's to explain.
  matches: async (path: string, context = silentContext()): Promise<boolean> =>
    isFile(path) && holdsAnnotations(path, context).catch(() => false),

  async describe(path: string, _options: InspectOptions, context: Context): Promise<AnnotationsDescription> {
    const file = await recognizeFile(path, {}, context);
    const preview = previewOf(file, ROWS_SHOWN);
    const count = await countTexts(file, context);
    const roles = Object.entries(preview.mapping).map(
      ([role, name]) => `${role} from ${name === ROW_NUMBER ? 'the row number' : `"${name}"`}`,
    );
    const facts: [string, string][] = [
      ['Format', preview.format],
      ['Task', TASK_TITLES[preview.task]],
      ['Items', formatCount(count)],
      ['Columns', someOf(preview.columns, 12)],
      [FACT.readAs, roles.join(', ')],
      [FACT.problem, preview.problem?.message ?? ''],
    ];
    return { kind: 'annotations', title: 'Annotations', count, ...preview, facts: facts.filter(([, value]) => value) };
  },
};
