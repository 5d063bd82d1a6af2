// Long texts keep their end token, and the vectors of two models are kept apart.
import { appendFileSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { TextTokens } from '../../../core/compute/models/text-tokens.ts';
import { loadTransformers } from '../../../core/compute/models/transformers.ts';
import { VectorStore } from '../../../core/data/vectors/store/vector-store.ts';
import { ensureTransformers } from '../../../core/setup/transformers.js';
import { resolveProvenance } from '../../../core/storage/provenance.ts';
import { workspace } from '../../data/vectors/workspace.ts';
import { readAll } from '../../support/read-vectors.ts';
import { writeJson } from '../../support/texts.ts';
import { writeTinyClip } from '../../support/tiny-clip.ts';

beforeAll(() => void ensureTransformers(), 600_000);

const [PAD, START, RED, END] = [0, 1, 2, 4];

/** Its texts start with [UNK] and end with "blue", so a vector shows whether the end token was there. */
function writeModel(folder, tokenizerConfig = {}) {
  writeTinyClip(folder);
  const change = (name, more) =>
    writeJson(`${folder}/${name}.json`, { ...JSON.parse(readFileSync(`${folder}/${name}.json`, 'utf8')), ...more });
  change('tokenizer', { post_processor: { type: 'BertProcessing', cls: ['[UNK]', START], sep: ['blue', END] } });
  change('tokenizer_config', tokenizerConfig);
  return folder;
}

function embedding() {
  const space = workspace();
  const embed = (out, model, captions, more) => {
    const lines = captions.map((caption, row) => JSON.stringify({ id: out + row, caption, image: 'a.jpg' }));
    const source = space.write(`texts/${out}.jsonl`, lines.join('\n'));
    return space.run('vectors embed', { source, model, out: space.at(out), ...more });
  };
  return { ...space, embed };
}

test.for([
  [{ model_type: 'clip' }, 1e30, 77],
  [{ model_type: 'clip', text_config: { max_position_embeddings: 248 } }, 1e30, 248],
  [{ model_type: 'siglip' }, 1e30, 64],
  [{ model_type: 'roberta', max_position_embeddings: 18 }, 16, 16],
  [{ model_type: 'bert', max_position_embeddings: 32 }, 1e30, 32],
])('%j, with a tokenizer of length %d, reads %d tokens and the last ends the text', async ([config, stated, limit]) => {
  const model = writeModel(workspace().at('model'), { model_max_length: stated });
  const tokens = new TextTokens(await loadTransformers().AutoTokenizer.from_pretrained(model, {}), config);
  const idsOf = (...counts) =>
    Array.from(tokens.encode(counts.map((count) => 'red '.repeat(count))).input_ids.data, Number);
  const [full, short] = [
    [START, ...Array(limit - 2).fill(RED), END],
    [START, RED, END, ...Array(limit - 3).fill(PAD)],
  ];
  expect(idsOf(1, limit - 2, limit - 1, 500)).toEqual([short, full, full, full].flat());
  expect(tokens.cutCount).toBe(2);
  expect(idsOf(1)).toEqual(config.model_type === 'siglip' ? short : [START, RED, END]);
});

test('a long text gets the vector of its start, and is counted', async () => {
  const { at, embed } = embedding();
  const { warnings } = await embed('s', writeModel(at('model')), ['red '.repeat(14), 'red '.repeat(99)]);
  const { rows } = await readAll(at('s'));
  expect(rows[1]).toEqual(rows[0]);
  expect(warnings).toContain('reads 16 tokens, so it saw only the start of 1 text');
});

test('blocks of earlier weights are not joined with those of later ones', async () => {
  const { at, embed } = embedding();
  const model = writeModel(at('model'));
  await embed('s', model, ['red', 'green'], { blockSize: 1, rank: 0, world: 2 });
  // A field that ONNX ignores: the producer's name.
  appendFileSync(at('model/onnx/text_model.onnx'), Buffer.from([0x12, 1, 0x78]));
  expect((await embed('s', model, ['red', 'green'], { blockSize: 1 })).blocks.embedded).toBe(2);
});

test('import, --append and merge refuse another model, unless --mix-models is given', async () => {
  const { at, embed, run, refusal } = embedding();
  const [first, second] = [writeModel(at('first')), writeModel(at('second'))];
  appendFileSync(at('second/onnx/text_model.onnx'), Buffer.from([0x12, 1, 0x78]));
  await embed('ranks/0', first, ['red']);
  await embed('ranks/1', second, ['green']);
  for (const [operation, input] of [
    ['vectors import', { files: [at('ranks/0'), at('ranks/1')], out: at('both') }],
    ['vectors merge', { folder: at('ranks'), out: at('merged') }],
    ['vectors merge', { folder: at('ranks'), out: at('merged.npy') }],
    ['vectors import', { files: [at('ranks/1')], out: at('ranks/0'), append: true }],
  ]) {
    const error = await refusal(operation, input);
    expect(error).toMatchObject({ code: 'model-mismatch', hint: expect.stringContaining('--mix-models') });
    const mixed = await run(operation, { ...input, mixModels: true });
    expect(mixed).toMatchObject({ count: 2, warnings: expect.stringContaining('names no model') });
  }
  for (const name of ['both', 'merged', 'ranks/0']) expect(new VectorStore(at(name)).facts.model).toBeUndefined();
});

test('a store that is added to after a move keeps its model and its links', async () => {
  const { at, embed, run, write } = embedding();
  const model = writeModel(at('model'));
  await embed('a', model, ['red']);
  await embed('b', model, ['green']);
  mkdirSync(at('moved'));
  for (const name of ['a', 'b', 'model', 'texts']) renameSync(at(name), at(`moved/${name}`));
  write('moved/texts/a.jsonl', 'changed');
  await run('vectors import', { files: [at('moved/b')], out: at('moved/a'), append: true });
  const { sources, options, links } = resolveProvenance(at('moved/a'));
  expect(options.model.name).toBe(at('moved/model'));
  expect(sources.map((source) => links.follow(source))).toEqual([
    { path: at('moved/texts/a.jsonl'), state: 'changed' },
    { path: at('moved/b'), state: 'found' },
  ]);
});
