// The texts of a dataset's samples.
import type { Context } from '../../../base/context.ts';
import { BoxwoodError } from '../../../base/errors.ts';
import { counted } from '../../../base/wording.ts';
import { parsePythonJson, type PyDict } from '../../../formats/json/python-json.ts';
import { URL_START } from '../../../formats/tables/row-likeness.ts';
import { Dataset, withDataset } from '../../datasets/dataset.ts';
import { jsonText } from '../../datasets/field-values.ts';
import { targetFinder } from '../../datasets/id-ways.ts';
import { requireSomeRows } from '../../datasets/keying.ts';
import { isConversation, textIdOf, type Sample } from '../../datasets/sample.ts';
import { chosenRows, type SampleChoice } from '../../datasets/selection.ts';
import { imageStem, isBareId } from '../../images/image-names.ts';
import { cocoPrefix, GUESSED_PREFIX, type ImageReference } from '../image-resolver.ts';
import { TEXT_TASKS, type TextTask } from '../tasks.ts';
import { readAnswerTable, type AnswerTable } from '../vqa-answers.ts';
import { targetFields } from './any-table.ts';
import { cocoSplitIn } from './items.ts';
import type { Example, RecognizedFile, SourceChoice, TextFormat } from './source.ts';

/** What `dataset create` keeps of annotations as a whole, so that a text DB of the dataset equals one of theirs. */
export const ANNOTATIONS_NOTE = 'annotations';

export interface AnnotationsNote {
  task?: TextTask;
  /** The `prefix` of their images, such as `coco_val2017`. */
  imagePrefix?: string;
  /** Numbers are ids of COCO's, whether or not a prefix says of which split. */
  hasCocoIds?: boolean;
  /** The photos have only addresses, and features are named after the sample's number, as for Conceptual Captions. */
  idsNumberPhotos?: boolean;
}

/** What each task calls its text. Referring expressions need side files that a dataset does not have. */
const TEXT_NAMES = { captions: 'caption', vqa: 'question', nlvr2: 'sentence', ve: 'hypothesis' };
type DatasetTask = keyof typeof TEXT_NAMES;

const FILE_FLAGS = {
  idField: '--id-field',
  textField: '--text-field',
  imageField: '--image-field',
  targetField: '--target-field',
  perImage: '--per-image',
  split: '--split',
};

interface DatasetSetup {
  prefix: string;
  /** Nothing says what set numbered photos are from, so each keeps its number as its key. */
  keepsNumbers: boolean;
  answers?: AnswerTable;
}

interface Item {
  row: number;
  id: string;
  text: string;
  /** As JSON, since a float's class does not survive the way to a thread. */
  fields?: string;
  photos: string[];
  problem?: string;
}

interface DatasetBatch {
  path: string;
  items: Item[];
}

/** The set in which the number of a photo such as `000000000139.jpg` counts, or empty. */
export function photoPrefixOf(dataset: Dataset): string {
  const noted = dataset.note<AnnotationsNote>(ANNOTATIONS_NOTE)?.imagePrefix;
  return typeof noted === 'string' ? noted : '';
}

export function photoReference(name: string, prefix: string): ImageReference {
  if (/^\d+$/.test(name)) return { id: name, prefix };
  const split = prefix ? undefined : cocoSplitIn(name);
  return { id: name, fileName: name, prefix: split ? cocoPrefix(split) : prefix };
}

export function recognizeDataset(
  path: string,
  choice: SourceChoice & SampleChoice & { split?: string },
): Promise<{ file: RecognizedFile; rows: Uint32Array }> {
  const [, flag] = Object.entries(FILE_FLAGS).find(([name]) => choice[name as keyof typeof FILE_FLAGS]) ?? [];
  if (flag)
    throw new BoxwoodError('usage', `${flag} does not apply to a dataset; --where chooses its samples`, { path });
  return withDataset(path, 'read', (dataset) => {
    const noted = TEXT_TASKS.find((task) => task === dataset.note<AnnotationsNote>(ANNOTATIONS_NOTE)?.task);
    const task = choice.task ?? noted ?? 'captions';
    const format = datasetFormats.find((one) => one.task === task);
    if (!format) {
      const reason = 'a DB of referring expressions needs the original refs and instances files';
      throw new BoxwoodError('unsupported-format', reason, { path });
    }
    if (choice.answers && task !== 'vqa') throw new BoxwoodError('usage', '--answers needs --task vqa', { path });
    return { file: { path, title: 'a dataset', format }, rows: requireSomeRows(dataset, chosenRows(dataset, choice)) };
  });
}

export const datasetFormats = (Object.keys(TEXT_NAMES) as DatasetTask[]).map(datasetFormat) as TextFormat[];

function datasetFormat(task: DatasetTask): TextFormat<DatasetSetup, DatasetBatch> {
  return {
    name: `${task} of a dataset`,
    task,
    piecesField: `toked_${TEXT_NAMES[task === 'nlvr2' ? 'vqa' : task]}`,
    recognize: () => undefined,

    async open([{ path }], { sampleRows: rows = new Uint32Array(), answers, imagesAreNamed }, context) {
      const { prefix, note } = await withDataset(path, 'read', (dataset) => ({
        prefix: photoPrefixOf(dataset),
        note: dataset.note<AnnotationsNote>(ANNOTATIONS_NOTE) ?? {},
      }));
      const guessesSplit = note.hasCocoIds && !prefix && !imagesAreNamed;
      const table = answers ? await readAnswerTable(answers) : undefined;
      return {
        setup: { prefix, keepsNumbers: !imagesAreNamed && !note.hasCocoIds, answers: table },
        batches: batchesOf(path, rows, { ...note, photoCount: task === 'nlvr2' ? 2 : 1, guessesSplit }, context),
      };
    },

    reader: (setup, { path, items }) => ({
      count: items.length,
      places: { path, unit: 'row', numbers: Uint32Array.from(items, ({ row }) => row) },
      idOf: (index) => items[index].id,
      read: (index) => [exampleOf(items[index], task, setup)],
    }),
  };
}

interface Naming extends AnnotationsNote {
  photoCount: number;
  guessesSplit?: boolean;
}

function* batchesOf(path: string, rows: Uint32Array, naming: Naming, context: Context): Generator<DatasetBatch> {
  const dataset = new Dataset(path);
  try {
    const find = targetFinder(dataset, 'photoName');
    let withoutText = 0;
    let guessed: string | undefined;
    for (const samples of dataset.batches(rows)) {
      const names = [...new Set(samples.flatMap(({ photos }) => photos.map(({ name }) => name)))];
      const targets = find(names);
      const repeated = new Set(names.filter((_, index) => targets[index] === 'ambiguous'));
      const items = samples.flatMap((sample) => {
        withoutText += Number(sample.texts.length === 0);
        const isNumbered = naming.idsNumberPhotos && /^\d+$/.test(sample.id);
        const photos = sample.photos.map(({ name }) => (isNumbered && URL_START.test(name) ? sample.id : name));
        const problem = problemOf(sample, naming.photoCount, repeated);
        if (naming.guessesSplit) guessed ??= photos.find((name) => isBareId(name) && !photoReference(name, '').prefix);
        return sample.texts.map(({ text, fields }, position): Item => {
          return {
            row: sample.row,
            id: textIdOf(sample, position),
            text,
            fields: fields && jsonText(fields),
            photos,
            problem,
          };
        });
      });
      yield { path, items };
    }
    if (guessed) {
      const named = `Those such as ${guessed} were named ${GUESSED_PREFIX}_<id>.npz`;
      context.warn(
        `The dataset does not say which split its images are from. ${named}; --images or --prefix changes that`,
      );
    }
    if (withoutText > 0) context.warn(`The text DB has nothing of ${counted(withoutText, 'sample')} without a text`);
  } finally {
    dataset.close();
  }
}

function problemOf(sample: Sample, photoCount: number, repeatedNames: Set<string>): string | undefined {
  const { photos } = sample;
  if (isConversation(sample)) return 'it is a turn of a conversation, which a text DB cannot hold';
  if (photos.length !== photoCount)
    return `its sample has ${counted(photos.length, 'photo')}, and a record needs ${photoCount}`;
  const repeated = photos.find(({ name }) => repeatedNames.has(name));
  return repeated && `different photos are called ${repeated.name}, so they would share a key`;
}

function exampleOf(item: Item, task: DatasetTask, { prefix, keepsNumbers, answers }: DatasetSetup): Example {
  const { id, text, photos, problem } = item;
  if (problem) throw new BoxwoodError('bad-value', problem);
  const own = (item.fields === undefined ? new Map() : parsePythonJson(item.fields)) as PyDict;
  const hasText = own.values().some((value) => value === text);
  const fields: PyDict = hasText ? own : new Map([['id', id], [TEXT_NAMES[task], text], ...own]);
  const images = photos.map((name): ImageReference => {
    const image = photoReference(name, prefix);
    const isOwnKey = keepsNumbers && !image.prefix && isBareId(name);
    return isOwnKey ? { ...image, id: imageStem(name), isLiteral: true } : image;
  });
  const given = own.get('answers') ?? own.get('answer') ?? own.get('target');
  if (answers && given === undefined) throw new BoxwoodError('missing-field', 'the question has no answers');
  const laterFields =
    answers && new Map([['target', targetFields(given ?? null, 'vqa', answers).get('target') ?? null]]);
  if (laterFields) fields.delete('target');
  return { id, text, image: task === 'nlvr2' ? images : images[0], fields, laterFields };
}
