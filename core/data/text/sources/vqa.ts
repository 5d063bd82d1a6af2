// VQA v2: a file of `questions`, and for all but the test splits a file of `annotations`, joined by question_id.
import { checkpoint, type Context } from '../../../base/context.ts';
import { BoxwoodError } from '../../../base/errors.ts';
import { counted } from '../../../base/wording.ts';
import { ByteWriter } from '../../../formats/bytes/byte-writer.ts';
import { itemPlaces, itemStart, parseItem, pickMembers, readJsonBatches } from '../../../formats/json/json-outline.ts';
import type { JsonBatch, JsonList } from '../../../formats/json/json-outline.ts';
import type { PyDict } from '../../../formats/json/python-json.ts';
import { placeAt } from '../../../formats/tables/table.ts';
import type { Spool } from '../spool.ts';
import { looksLikeAnswerTable, readAnswerTable, softTarget, type AnswerTable } from '../vqa-answers.ts';
import { cocoPrefixOf, idIn, idText, listWith, objectReader, textIn } from './items.ts';
import type { AnnotationFile, TextFormat } from './source.ts';

interface VqaBatch {
  questions: JsonBatch;
  prefix: string;
  /** One for each question, and `null` for a question that has none. */
  annotations?: JsonBatch;
}

/** Where in the spool each question's annotation is. */
type AnnotationIndex = Map<string | undefined, [part: number, start: number, end: number]>;

const MAPPING = { id: 'question_id', text: 'question', image: 'image_id' };

function questionsOf(file: AnnotationFile): JsonList | undefined {
  const list = file.json?.lists.get('questions');
  // A column of this name holds the texts themselves.
  return typeof list?.first === 'string' ? undefined : list;
}

function annotationsOf(file: AnnotationFile): JsonList | undefined {
  return listWith(file, 'annotations', 'question_id', 'answers');
}

function answerTableOf({ json, pickled }: AnnotationFile): AnswerTable | undefined {
  const stored = json?.header ?? pickled;
  return looksLikeAnswerTable(stored) ? stored : undefined;
}

export const vqa: TextFormat<AnswerTable | undefined, VqaBatch> = {
  name: 'VQA v2',
  task: 'vqa',
  piecesField: 'toked_question',
  splitNamesImages: true,

  recognize(file) {
    const questions = questionsOf(file);
    const annotations = annotationsOf(file);
    const table = answerTableOf(file);
    if (questions) return { title: 'VQA questions', count: questions.count, mapping: MAPPING };
    if (table) return { title: 'VQA answer table', count: table.size };
    return annotations && { title: 'VQA annotations', count: annotations.count };
  },

  async open(files, options, context) {
    const questionFiles = files.filter(questionsOf);
    const annotationFiles = files.filter(annotationsOf);
    if (questionFiles.length === 0) {
      const reason = 'this file holds only answers; give the file of questions with it';
      throw new BoxwoodError('missing-field', reason, { path: files[0].path });
    }
    const hasAnswers = annotationFiles.length > 0;
    const setup = options.answers ? await readAnswerTable(options.answers, context) : answersAmong(files);
    if (hasAnswers && !setup) {
      // A table made from these files would give labels that no released model shares.
      context.warn(
        'The records have their answers but no "target", which training needs: add --answers ans2label.json',
      );
    } else if (options.answers && !hasAnswers) {
      context.warn('--answers has no effect without a file of annotations');
    }
    const index = await spoolAnnotations(annotationFiles, options.spool, context);

    async function* batches(): AsyncGenerator<VqaBatch> {
      const unused = new Set(index.keys());
      for (const file of questionFiles) {
        const prefix = cocoPrefixOf([file, ...(questionFiles.length === 1 ? annotationFiles : [])], options, context);
        for await (const questions of readJsonBatches(questionsOf(file) as JsonList)) {
          const ids = hasAnswers ? pickMembers(questions, ['question_id'])[0].map(idText) : undefined;
          ids?.forEach((id) => unused.delete(id));
          yield { questions, prefix, annotations: ids && gather(ids, index, options.spool, annotationFiles[0].path) };
        }
      }
      if (unused.size > 0) context.warn(`${counted(unused.size, 'annotation')} matched no question`);
    }
    return {
      setup,
      total: questionFiles.reduce((sum, file) => sum + (questionsOf(file)?.count ?? 0), 0),
      batches: batches(),
    };
  },

  reader: (answers, { questions, prefix, annotations }) =>
    objectReader(questions, 'question_id', (fields, index) => [
      {
        id: idIn(fields, 'question_id'),
        text: textIn(fields, 'question'),
        image: { id: idIn(fields, 'image_id', 'missing-image'), prefix },
        fields,
        laterFields: annotations && answerFields(annotations, index, fields, answers),
      },
    ]),
};

function answersAmong(files: AnnotationFile[]): AnswerTable | undefined {
  const [first, second] = files.filter(answerTableOf);
  if (!second) return first && answerTableOf(first);
  throw new BoxwoodError('ambiguous', 'a second answer table; choose one with --answers', { path: second.path });
}

function answerFields(annotations: JsonBatch, index: number, question: PyDict, answers?: AnswerTable): PyDict {
  const annotation = parseItem(annotations, index);
  if (!(annotation instanceof Map)) throw new BoxwoodError('missing-field', 'no annotation has this question_id');
  for (const name of question.keys()) annotation.delete(name);
  return answers ? annotation.set('target', softTarget(annotation.get('answers'), answers)) : annotation;
}

async function spoolAnnotations(files: AnnotationFile[], spool: Spool, context: Context): Promise<AnnotationIndex> {
  const index: AnnotationIndex = new Map();
  const lists = files.flatMap((file) => annotationsOf(file) ?? []);
  const total = lists.reduce((sum, { count }) => sum + count, 0);
  for (const list of lists) {
    for await (const batch of readJsonBatches(list)) {
      await checkpoint(context);
      const part = spool.add(batch.bytes);
      pickMembers(batch, ['question_id'])[0]
        .map(idText)
        .forEach((key, item) => {
          if (key === undefined) return;
          if (index.has(key)) {
            const place = { ...placeAt(itemPlaces(batch), item), key };
            throw new BoxwoodError('duplicate-key', 'a second annotation of this question', place);
          }
          index.set(key, [part, itemStart(batch, item), batch.ends[item]]);
        });
      context.progress({ stage: 'Reading answers', done: index.size, total, unit: 'annotations' });
    }
  }
  return index;
}

function gather(ids: (string | undefined)[], index: AnnotationIndex, spool: Spool, path: string): JsonBatch {
  const out = new ByteWriter();
  const ends = Uint32Array.from(ids, (id) => {
    const place = index.get(id);
    if (place) out.append(spool.read(...place));
    out.appendText(place ? ',' : 'null,');
    return out.length - 1;
  });
  return { path, line: 1, bytes: out.take(), ends };
}
