import { join } from 'node:path';
import { runOperation } from '../../core/operations/run.ts';

export async function buildSample(folder) {
  const out = join(folder, 'sample');
  await runOperation('sample', { out, count: 60, threads: 1 });
  const [sources, photos] = [[join(out, 'features')], join(out, 'photos')];
  const images = (await runOperation('images build', { sources, photos, out: join(out, 'shapes'), threads: 1 })).path;
  const texts = join(out, 'captions.db');
  const [files, tokenizer] = [[join(out, 'captions.json')], join(out, 'vocab.txt')];
  await runOperation('text build', { files, tokenizer, images, out: texts, threads: 1 });
  return { images, texts };
}
