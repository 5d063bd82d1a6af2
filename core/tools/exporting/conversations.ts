// One JSON array for each split, as LLaVA and its relatives read it. Photos' paths start at the export's folder.
import { join } from 'node:path';
import { BoxwoodError } from '../../base/errors.ts';
import { counted } from '../../base/wording.ts';
import { jsonText, jsonValue, plainValue } from '../../data/datasets/field-values.ts';
import { isConversation, type Sample, type SampleText } from '../../data/datasets/sample.ts';
import { freeKeys } from '../../data/datasets/stored-sample.ts';
import { ORIGINAL_ID } from '../../data/datasets/unique-ids.ts';
import type { Dataset } from '../../data/datasets/dataset.ts';
import type { PyDict, PyValue } from '../../formats/json/python-json.ts';
import { columnsOf } from './column-types.ts';
import type { ExportFormat } from './format.ts';
import { framedFile } from './framed-file.ts';
import { photoWriter } from './photo-files.ts';
import { countWhere } from './survey.ts';

const PHOTO_FOLDER = 'images';
const SOURCE_ID = 'source_id';
/** Where the dataset keeps the source's id, if it had to give a conversation another. */
const ID_FIELDS = [SOURCE_ID, ORIGINAL_ID];
const DEFAULT_PROMPT = 'Describe the image.';

const DIALECTS = {
  llava: { turns: 'conversations', role: 'from', text: 'value', photos: 'image', user: 'human', model: 'gpt' },
  messages: { turns: 'messages', role: 'role', text: 'content', photos: 'images', user: 'user', model: 'assistant' },
};
type Dialect = (typeof DIALECTS)['llava'];

export const conversations: ExportFormat<Uint8Array> = {
  title: 'conversations',
  obeys: ['prompt', 'keepPaths'],
  batchBytes: 4 << 20,
  requireFit({ texts }) {
    if (texts.length === 0) throw new BoxwoodError('missing-field', 'a conversation needs a text, and it has none');
  },
  async plan({ dataset, rows, survey }, { prompt }) {
    if (prompt !== undefined && survey.captions === 0) {
      throw new BoxwoodError('usage', '--prompt is for captions, and these samples have none');
    }
    const { turns, photos } = dialectOf(dataset);
    // Beside captions, a field of such a name need not be what the source called the sample.
    const idFields = survey.turns > 0 ? ID_FIELDS : [];
    const names = dataset.fields.map(({ name }) => name).filter((name) => !idFields.includes(name));
    const fieldKeys = freeKeys(names, (name) => ['id', turns, photos].includes(name));
    // Ids of two types in one file would stop `datasets`, or lose their leading zeros there.
    const numbered = countWhere(dataset, rows, SOURCE_ID, (column) => `typeof(${column}) = 'integer'`);
    const layout = { parts: [], fieldKeys, jsonText: [], base64: [], columns: new Map() };
    return { layout, hasNumericIds: survey.turns > 0 && numbered === rows.length };
  },
  fileName: (split) => `${split}.json`,
  dataFiles: (split) => `${split}.json`,

  encoder({ folder, layout, flags, hasNumericIds }, dataset) {
    const [dialect, writePhotos] = [dialectOf(dataset), photoWriter(dataset)];
    const idFields = ID_FIELDS.filter((name) => !layout.fieldKeys.has(name));
    return (samples) => {
      const items = samples.map((loaded) => {
        const { sample } = loaded;
        const id =
          idFields.map((name) => jsonValue(sample.fields.get(name) ?? null)).find((value) => value !== null) ??
          sample.id;
        const item: PyDict = new Map([['id', hasNumericIds ? id : String(plainValue(id))]]);
        const paths = flags.keepPaths
          ? sample.photos.map(({ name }) => name)
          : writePhotos(join(folder, PHOTO_FOLDER), loaded).map((path) => `${PHOTO_FOLDER}/${path}`);
        // Trainers test for the key, so a conversation without a photo must not have it.
        if (paths.length > 0)
          item.set(dialect.photos, paths.length > 1 || dialect !== DIALECTS.llava ? paths : paths[0]);
        const turns = isConversation(sample) ? sample.texts : captionTurns(sample, dialect, flags.prompt);
        item.set(
          dialect.turns,
          turns.map((turn) => turnOf(turn, dialect)),
        );
        for (const [name, key] of layout.fieldKeys) {
          const value = jsonValue(sample.fields.get(name) ?? null);
          if (value !== null) item.set(key, value);
        }
        return item;
      });
      return { payload: Buffer.from(items.map(jsonText).join(',\n')), seen: columnsOf(items) };
    };
  },

  open: (path) => framedFile(path, { start: '[\n', between: ',\n', end: '\n]\n' }),

  finish({ seen }, { flags }, { survey }) {
    const { captions, boxes, tags } = survey;
    const dropped = [boxes > 0 && counted(boxes, 'box', 'boxes'), tags > 0 && counted(tags, 'tag')].filter(Boolean);
    const notes = [
      captions > 0 &&
        flags.prompt === undefined &&
        `${counted(captions, 'text')} had no turns, and each became the answer to "${DEFAULT_PROMPT}". --prompt sets the question.`,
      dropped.length > 0 && `Conversations have no place for the samples' ${dropped.join(' and ')}.`,
    ];
    return { features: seen, notes: notes.filter((note) => note !== false) };
  },
};

function dialectOf(dataset: Dataset): Dialect {
  return dataset.note('conversationDialect') === 'messages' ? DIALECTS.messages : DIALECTS.llava;
}

/** A question and its answer for each text. The first question has a mark for each photo. */
function captionTurns({ texts, photos }: Sample, dialect: Dialect, prompt = DEFAULT_PROMPT): SampleText[] {
  const question = prompt.replaceAll('<image>', '').trim();
  return texts.flatMap(({ text }, position) => [
    { role: dialect.user, text: '<image>\n'.repeat(position === 0 ? photos.length : 0) + question },
    { role: dialect.model, text },
  ]);
}

function turnOf({ role = '', text, fields }: SampleText, dialect: Dialect): PyDict {
  const turn = new Map<string, PyValue>().set(dialect.role, role).set(dialect.text, text);
  for (const [name, value] of fields ?? []) if (!turn.has(name)) turn.set(name, value);
  return turn;
}
