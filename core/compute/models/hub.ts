// Tokenizers by model name: from our cache, from Hugging Face's, or else from the hub.
import { readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import { cacheFolder } from '../../setup/places.js';
import { writeOutput } from '../../storage/atomic-output.ts';

/** In order of preference: tokenizer.json says itself whether to lower-case. */
export const TOKENIZER_FILES = ['tokenizer.json', 'vocab.txt'];
const TIMEOUT_MS = 120_000;
const OFFLINE_HINT = 'Give --tokenizer a vocab.txt or tokenizer.json instead, or set HF_ENDPOINT to a mirror.';

/** Models from before the hub had owners. */
const OWNERS: [RegExp, string][] = [
  [/^bert-/, 'google-bert'],
  [/^distilbert-/, 'distilbert'],
  [/^(xlm-)?roberta-/, 'FacebookAI'],
];

export function hubSettings(): { endpoint: string; isOffline: boolean } {
  const { HF_ENDPOINT, HF_HUB_OFFLINE = '' } = process.env;
  const endpoint = (HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  return { endpoint, isOffline: /^(1|true|yes|on)$/i.test(HF_HUB_OFFLINE) };
}

export function isModelName(text: string): boolean {
  return /^\w[\w.-]*(\/\w[\w.-]*)?$/.test(text) && !/\.(txt|json|gz)$/i.test(text);
}

function repositoryOf(name: string): string {
  const owner = name.includes('/') ? undefined : OWNERS.find(([pattern]) => pattern.test(name))?.[1];
  return owner ? `${owner}/${name}` : name;
}

function ownFolder(name: string): string {
  return join(cacheFolder(), 'tokenizers', repositoryOf(name).replace('/', '--'));
}

function huggingFaceSnapshot(repository: string): string[] {
  const { HF_HUB_CACHE, HF_HOME, XDG_CACHE_HOME } = process.env;
  const hub = HF_HUB_CACHE || join(HF_HOME || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'huggingface'), 'hub');
  const model = join(hub, `models--${repository.replace('/', '--')}`);
  const reference = join(model, 'refs/main');
  return isFile(reference) ? [join(model, 'snapshots', readFileSync(reference, 'utf8').trim())] : [];
}

export function findDownloaded(name: string): string | undefined {
  const folders = [ownFolder(name), ...[repositoryOf(name), name].flatMap(huggingFaceSnapshot)];
  return folders.flatMap((folder) => TOKENIZER_FILES.map((file) => join(folder, file))).find(isFile);
}

/** Returns the file in the cache. */
export async function downloadTokenizer(name: string, context: Context): Promise<string> {
  context.progress({ stage: `Downloading ${name}`, done: 0, unit: 'bytes' });
  for (const file of TOKENIZER_FILES) {
    const bytes = await fetchFile(name, file, context);
    if (!bytes) continue;
    const path = join(ownFolder(name), file);
    await store(path, bytes, context);
    return path;
  }
  const reason = `"${name}" is neither a file nor a model with a tokenizer on the Hugging Face hub`;
  throw new BoxwoodError('not-found', reason, {}, { hint: 'A private or gated model needs HF_TOKEN.' });
}

async function store(path: string, bytes: Uint8Array, context: Context): Promise<void> {
  for (;;) {
    try {
      return await writeOutput({ path, force: true }, context, (staged) => writeFileSync(staged.path, bytes));
    } catch (error) {
      // Builds that start together fetch the same file.
      if ((error as BoxwoodError).code !== 'output-busy') throw error;
      await new Promise((resume) => setTimeout(resume, 50));
    }
  }
}

/** One plain GET, which every mirror answers. Undefined if the file is absent, or closed to this token. */
async function fetchFile(name: string, file: string, { signal }: Context): Promise<Uint8Array | undefined> {
  const { endpoint, isOffline } = hubSettings();
  const { HF_TOKEN } = process.env;
  const url = `${endpoint}/${repositoryOf(name)}/resolve/main/${file}`;
  try {
    if (isOffline) throw new Error('HF_HUB_OFFLINE is set');
    const response = await fetch(url, {
      headers: HF_TOKEN ? { authorization: `Bearer ${HF_TOKEN}` } : {},
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
    });
    const bytes = new Uint8Array(await response.arrayBuffer());
    if ([401, 403, 404].includes(response.status)) return undefined;
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    // A proxy's login page must not stay in the cache.
    if (response.headers.get('content-type')?.includes('html')) throw new Error('the server sent a web page');
    return bytes;
  } catch (error) {
    signal.throwIfAborted();
    const { message } = ((error as Error).cause ?? error) as Error;
    const reason = `The tokenizer ${name} could not be downloaded from ${url}: ${message}`;
    throw new BoxwoodError('unavailable', reason, {}, { hint: OFFLINE_HINT, cause: error });
  }
}
