// A user's program. installs.test.ts compiles and runs it beside the installed tarball.
import { BoxwoodError, openImageDb, openTextDb, run, type ErrorCode, type OperationResult } from 'boxwood';

await run('sample', { out: 'own', count: 12 });
const built: OperationResult<'images build'> = await run('images build', { sources: ['own/features'], out: 'own/db' });
await run('text build', {
  files: ['own/captions.json'],
  tokenizer: 'own/vocab.txt',
  images: built.path,
  out: 'own/txt',
});
await run('index build', { sources: [built.path], metric: 'cosine', out: 'own/index' });

const images = await openImageDb('own/db');
const [firstKey] = await images.keys();
const { features } = await images.read(firstKey);
const values: Float32Array | undefined = features.dtype === 'float16' ? features.data : undefined;
await images.close();

// This one is left open, which must not keep the program from ending.
const texts = await openTextDb('own/txt');
const [id] = await texts.textsOf(firstKey);
const tokens: number[] = (await texts.read(id)).input_ids;

const { results } = await run('index search', { index: 'own/index', id: firstKey, k: 1 });
const code: ErrorCode | undefined = await run('inspect', { path: 'absent' }).then(
  () => undefined,
  (error: unknown) => (error instanceof BoxwoodError ? error.code : undefined),
);

console.log(
  JSON.stringify({
    count: built.count,
    firstKey,
    width: values?.length === features.shape[0] * built.dim,
    tokens: tokens.length > 0,
    nearest: results[0][0].id,
    code,
  }),
);

export async function mistakes(): Promise<void> {
  // @ts-expect-error There is no such operation.
  await run('images bake', {});
  // @ts-expect-error The output is missing.
  await run('images build', { sources: ['features'] });
  // @ts-expect-error There is no such metric.
  await run('index build', { sources: ['db'], out: 'index', metric: 'manhattan' });
  // @ts-expect-error The window's own queries are not promised.
  await run('lookup operations', {});
  // @ts-expect-error A count is a number.
  built.count.toUpperCase();
}
