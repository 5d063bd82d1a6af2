import { once } from 'node:events';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { createTokenizer, loadTokenizerSpec } from '../../../core/data/text/tokenizers/load.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';
import { python } from '../../support/python.ts';
import { writeVocabulary } from '../../support/texts.ts';

const load = async (source) => createTokenizer(await loadTokenizerSpec(source, silentContext()));
afterEach(() => vi.unstubAllEnvs());

const AWKWARD = [
  "A man's frisbee.",
  'Café naïve Ångström e\u0301 İstanbul ΟΔΟΣ straße ǅ ﬁn',
  '猫がベッドの上 한국어 ไทย हिन्दी عربى 𠀀x',
  'zero\u200bwidth soft\u00adhyphen \ufeffmark nul\0 \ufffd \ue000 \u0378',
  'tab\tnew\nline\x1cfile\x85next\xa0hard\u2003em\u3000wide',
  '🙂 a👨‍👩‍👧b $5+3^2=`x`|~ «quoted» — ¿qué?…',
  `[MASK] [MASK]. a[SEP]b [mask] ##ing ${'a'.repeat(100)} ${'a'.repeat(101)}`,
];

test.for(['cased', 'uncased'])(
  "%s ids equal Python's on all VQA questions and on awkward text",
  async (name, context) => {
    // Under a name that does not tell the case.
    const [vocabulary, json] = [join(tempFolder(), 'vocab.txt'), join(tempFolder(), 'tokenizer.json')];
    copyFileSync(realData(context, `bert-vocab/bert-base-${name}-vocab.txt`), vocabulary);
    const { texts, ids } = python(context)(
      `
    import gzip, bert_tokenizer
    tokenizer = bert_tokenizer.load(args["vocabulary"], args["lower"])
    json.dump(bert_tokenizer.describe(args["vocabulary"], args["lower"]), open(args["json"], "w"))
    questions = [item["question"] for item in json.load(gzip.open(args["questions"]))["questions"]]
    encode = lambda text: tokenizer.encode(text, add_special_tokens=False).ids
    by_word = [[id for word in text.split() for id in encode(word)] for text in args["awkward"]]
    result = dict(texts=args["awkward"] + questions, ids=by_word + [encode(text) for text in questions])`,
      {
        vocabulary,
        json,
        lower: name === 'uncased',
        awkward: AWKWARD,
        questions: realData(context, 'vqa-v2/subset_questions.json.gz'),
      },
    );
    expect(texts).toHaveLength(8977 + AWKWARD.length);
    for (const tokenizer of [await load(vocabulary), await load(json)]) {
      expect(texts.map((text) => tokenizer.encode(text).ids.join())).toEqual(ids.map(String));
    }
  },
);

test('pieces inside a word are marked, however many words came before', async () => {
  const tokenizer = await load(writeVocabulary(join(tempFolder(), 'vocab.txt')));
  const numbers = Array.from({ length: 140_000 }, (_, index) => index).join(' ');
  expect(tokenizer.decode(tokenizer.encode(numbers).ids) === numbers).toBe(true);
  expect(tokenizer.encode('A cats. É').pieces).toEqual(['A', 'cat', '@@##s', '@@.', '[UNK]']);
});

test('a tokenizer.json of another kind sees the whole text', async () => {
  const path = join(tempFolder(), 'tokenizer.json');
  const model = { type: 'BPE', vocab: { a: 0, b: 1, Ġ: 2, Ġb: 3 }, merges: ['Ġ b'] };
  const pre_tokenizer = { type: 'ByteLevel', add_prefix_space: false };
  writeFileSync(
    path,
    JSON.stringify({ model, pre_tokenizer, added_tokens: [], normalizer: null, post_processor: null, decoder: null }),
  );
  expect((await load(path)).encode('a b').ids).toEqual([0, 3]);
});

/** A hub on loopback that has one model, and empty caches. */
async function startHub() {
  const requests = [];
  const server = createServer(({ url, headers }, response) => {
    requests.push([url, headers.authorization]);
    response.statusCode = url === '/google-bert/bert-tiny/resolve/main/vocab.txt' ? 200 : 404;
    response.end('[UNK]\ncat\n');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close());
  const home = tempFolder();
  const environment = {
    HF_ENDPOINT: `http://127.0.0.1:${server.address().port}`,
    HF_TOKEN: 'test',
    HF_HUB_OFFLINE: '',
  };
  for (const entry of Object.entries({ ...environment, HF_HUB_CACHE: home, BOXWOOD_HOME: home })) vi.stubEnv(...entry);
  return { requests, home };
}

test('a name is downloaded once, and an unknown one is an error', async () => {
  await import('../../../core/native/kernels.ts').then(({ kernels }) => kernels()); // From the real cache.
  const { requests } = await startHub();
  expect((await load('bert-tiny')).encode('Cat').ids).toEqual([1]);
  await load('bert-tiny');
  expect(requests.map(([, authorization]) => authorization)).toEqual(['Bearer test', 'Bearer test']);
  expect(await failureOf(load('someone/absent'))).toMatchObject({ code: 'not-found' });
});

test('HF_HUB_OFFLINE sends no request', async () => {
  const { requests } = await startHub();
  vi.stubEnv('HF_HUB_OFFLINE', '1');
  expect(await failureOf(load('bert-tiny'))).toMatchObject({ code: 'unavailable' });
  expect(requests).toEqual([]);
});

test("Hugging Face's own cache is used before the network", async () => {
  const { requests, home } = await startHub();
  const model = join(home, 'models--google-bert--bert-small');
  for (const folder of ['refs', 'snapshots/abc']) mkdirSync(join(model, folder), { recursive: true });
  writeFileSync(join(model, 'refs/main'), 'abc');
  writeVocabulary(join(model, 'snapshots/abc/vocab.txt'));
  expect((await load('bert-small')).idOf('[MASK]')).toBe(4);
  expect(requests).toEqual([]);
});
