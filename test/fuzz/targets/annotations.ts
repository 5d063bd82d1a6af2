// The sources of text DBs, read by a whole build, so that the native encoder sees them too.
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { encodePickle } from '../../../core/formats/python/pickle-writer.ts';
import { readWholeText } from '../../../core/formats/text/text-input.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { readClassNames } from '../../../core/tools/browsing/box-labels.ts';
import { cocoCaptions, writeJson, writeVocabulary } from '../../support/texts.ts';
import { damagedFiles } from '../target.ts';
import { inspect, json, lines, samplesOf, scratchOutput, utf32 } from './samples.ts';

const ROWS = [1, 2, 3].map((id) => ({ id, image: `${id}.jpg`, caption: `A "red" dog, é ${id}` }));
const quoted = (cell) => `"${String(cell).replaceAll('"', '""')}"`;
const column = (name) => ROWS.map((row) => row[name]);
const CSV = lines(['id,image,caption', ...ROWS.map((row) => Object.values(row).map(quoted).join())]);
const PIECES = ['[PAD]', '[UNK]', '[CLS]', '[SEP]', '[MASK]', '!', 'a', 'dog', '##s'];

function builder(folder) {
  const usual = { tokenizer: writeVocabulary(join(folder, 'vocab.txt')), threads: 1, ...scratchOutput(folder) };
  return (input) => runOperation('text build', { ...usual, ...input });
}

const singleFiles = (contents) =>
  damagedFiles((folder) => {
    const build = builder(folder);
    return samplesOf(contents, { reads: [(path) => build({ files: [path], skipBad: true }), inspect] });
  });

/** Files that are read together. `inputOf` takes their paths. */
const fileSet = (contents, inputOf) =>
  damagedFiles((folder) => {
    const [build, paths] = [builder(folder), Object.keys(contents).map((name) => join(folder, name))];
    return samplesOf(contents, { reads: [() => build(inputOf(paths))] });
  });

function tokenizerJson(normalizer) {
  const model = { type: 'WordPiece', unk_token: '[UNK]', continuing_subword_prefix: '##' };
  return json({
    added_tokens: [{ id: 1, content: '[UNK]', special: true }],
    normalizer,
    pre_tokenizer: { type: 'BertPreTokenizer' },
    post_processor: null,
    decoder: null,
    model: { ...model, max_input_chars_per_word: 100, vocab: Object.fromEntries(PIECES.map((p, id) => [p, id])) },
  });
}

export const annotationTargets = {
  'text-encodings': damagedFiles(() => {
    const contents = {
      'utf-8': `\ufeff${CSV}`,
      'utf-16': Buffer.from(`\ufeff${CSV}`, 'utf16le'),
      'utf-32': utf32(`\ufeff${CSV}`),
      'windows-1252': Buffer.from(CSV, 'latin1'),
      gzip: gzipSync(CSV),
    };
    return samplesOf(contents, { reads: [(path) => readWholeText(path, 1 << 20)] });
  }),

  csv: singleFiles({
    'a.csv': CSV,
    'flickr.token': lines(ROWS.map(({ image, caption }) => `${image}#0\t${caption}`)),
    'cc.tsv': lines(ROWS.map(({ image, caption }) => `${caption}\thttp://localhost/${image}`)),
    'lists.csv': lines(['Captions', '', 'image;captions', `1.jpg;['a dog', "a cat\\u00e9"]`, "2.jpg;['a bird']"]),
  }),

  'json-lines': singleFiles({
    'a.jsonl': lines(ROWS.map((row) => json(row))),
    'spread.jsonl': lines(ROWS.map((row) => json(row, 2))),
    'tokens.jsonl': lines(ROWS.map(({ id, image }) => json({ id, image, input_ids: [2, 10, 11, 3, 0] }))),
    'nlvr2.jsonl': lines([0, 1].map((n) => json({ identifier: `dev-8-0-${n}`, sentence: 'a dog', label: 'True' }))),
    've.jsonl': lines(
      [0, 1].map((n) => json({ pairID: `p${n}`, Flickr30K_ID: '7', sentence2: 'a dog', gold_label: 'neutral' })),
    ),
  }),

  'json-tables': singleFiles({
    'list.json': json(ROWS, 1),
    'split.json': json({ columns: Object.keys(ROWS[0]), data: ROWS.map(Object.values) }),
    'lists.json': json({ image: column('image'), caption: column('caption') }),
    'maps.json': json({ image: { ...column('image') }, caption: { ...column('caption') } }),
    'rows.json': json({ ...ROWS }),
    'by-image.json': json({ '1.jpg': ['a dog', 'a cat'], '2.jpg': ['a bird'] }),
  }),

  coco: singleFiles({
    'captions.json': json(cocoCaptions({ images: 3 })),
    'escapes.json': json(cocoCaptions({ images: 2 }), 1).replaceAll('A ', 'A\\u00e9\\n é '),
    'karpathy.json': json({
      images: ROWS.map(({ id, image, caption }) => ({
        filename: image,
        split: 'val',
        sentences: [{ sentid: id, raw: caption }],
      })),
    }),
  }),

  vqa: fileSet(
    {
      'questions.json': json({ questions: [1, 2].map((id) => ({ question_id: id, image_id: 9, question: 'a dog?' })) }),
      'annotations.json': json({
        annotations: [1, 2].map((id) => ({ question_id: id, answers: [{ answer: 'Yes.' }, { answer: 'two' }] })),
      }),
      'ans2label.json': json({ yes: 0, 2: 1 }),
    },
    ([questions, annotations, answers]) => ({ files: [questions, annotations], answers }),
  ),

  refcoco: fileSet(
    {
      'refs(unc).p': encodePickle([
        { ref_id: 1, ann_id: 5, image_id: 9, split: 'val', sentences: [{ sent_id: 1, sent: 'a dog' }] },
      ]),
      'instances.json': json({
        images: [{ id: 9, file_name: '9.jpg', height: 4, width: 4 }],
        annotations: [{ id: 5, image_id: 9, bbox: [0, 0, 2, 2], category_id: 1 }],
        categories: [{ id: 1, name: 'dog' }],
      }),
      'order.json': json({ iid_to_ann_ids: { 9: [5] } }),
    },
    (files) => ({ files }),
  ),

  vocabularies: damagedFiles((folder) => {
    const [build, files] = [builder(folder), [writeJson(join(folder, 'c.json'), cocoCaptions({ images: 1 }))]];
    const contents = {
      'pieces.txt': lines(PIECES),
      'bert.json': tokenizerJson({ type: 'BertNormalizer', clean_text: true, handle_chinese_chars: true }),
      'other.json': tokenizerJson({ type: 'Lowercase' }),
    };
    return [
      ...samplesOf(contents, { reads: [(tokenizer) => build({ files, tokenizer })] }),
      { name: 'objects_vocab.txt', content: 'dog\ntv,television\n', reads: [readClassNames] },
    ];
  }),
};
