import { join } from 'node:path';
import { expect, test } from 'vitest';
import { boxwood, boxwoodJson } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { realData } from '../support/prerequisites.ts';

test('real features and questions go all the way to a verified package', (context) => {
  const cwd = tempFolder();
  const run = (...args) => boxwoodJson(args, { cwd });
  const vqa = ['questions', 'annotations'].map((part) => realData(context, `vqa-v2/matched_${part}.json`));
  const text = ['text', 'build', ...vqa, '--task', 'vqa', '--images', 'img', '--out', 'vqa.db'];
  text.push('--tokenizer', realData(context, 'bert-vocab/bert-base-cased-vocab.txt'));
  text.push('--answers', realData(context, 'label-vocabs/vqa_ans2label.json'));
  const key = 'coco_train2014_000000084002.npz';

  expect(run('images', 'build', realData(context, 'reference-imgdb/npz/coco_train2014'), '--out', 'img').count).toBe(
    11,
  );
  expect(boxwood(text, { cwd })).toMatchObject({ status: 1, stderr: expect.stringContaining(vqa[0]) });
  const built = run(...text, '--skip-bad');
  expect([built.count, built.skipped.length]).toEqual([6, 6]);
  expect(
    run('buckets', '--text', 'vqa.db', '--images', 'img', '--max-tokens', '1024', '--out', 'plan.json').stats.batches,
  ).toBe(1);
  expect(run('index', 'build', 'img', '--metric', 'cosine', '--out', 'index')).toMatchObject({ count: 11, dim: 2048 });
  const [hits] = run('index', 'search', 'index', '--id', key, '-k', '20').results;
  expect([hits.length, hits[0]]).toEqual([11, { id: key, image: key, score: expect.closeTo(1, 4) }]);
  expect(run('export', 'img', 'vqa.db', 'plan.json', 'index', '--out', 'all.tar').path).toBe(join(cwd, 'all.tar'));
  expect(run('verify', 'all.tar').ok).toBe(true);
  expect(run('inspect', 'all.tar').datasets.map(({ kind }) => kind)).toEqual(['image-db', 'text-db', 'plan', 'index']);
});
