// The files of a model: from its folder, or by its name from our cache, from Hugging Face's, or else from the hub.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { isFile, isFolder } from '../../base/files.ts';
import { cacheFolder } from '../../setup/places.js';
import { hiddenBeside } from '../../storage/staging.ts';
import { download, type Outcome } from './download.ts';
import { hubUrl, huggingFaceHome, isModelName, repositoryOf, withHome } from './hub.ts';
import { downloadedModelsFolder } from './model.ts';

const OFFLINE_HINT =
  'The same command goes on with the download. Without a network, give the path of a copy instead of the name, or set HF_ENDPOINT to a mirror.';

/** The local path of one file of a model. Undefined if the model has no such file. */
export function modelFile(nameOrFolder: string, file: string, context: Context): Promise<string | undefined> {
  return firstModelFile(nameOrFolder, [file], context);
}

/** The first of `files` that the model has. The hub is asked only if none of them is on this machine. */
export async function firstModelFile(name: string, files: string[], context: Context): Promise<string | undefined> {
  const found = findModelFile(name, files);
  if (found || isFolder(name)) return found;
  if (!isModelName(name)) {
    const hint = 'If the model is somewhere else on this machine, name that place with --model.';
    throw new BoxwoodError('not-found', "no such model's folder or file", { path: name }, { hint });
  }
  let isRefused = false;
  for (const file of files) {
    const path = join(downloadedModelsFolder(), repositoryOf(name), file);
    const outcome = await fetchFile(name, file, path, context);
    if (outcome === 'saved') return path;
    isRefused ||= outcome === 'refused';
  }
  if (!isRefused) return undefined;
  const reason = `"${name}" is neither a path nor a model that the Hugging Face hub gives out`;
  const hint = 'A private or gated model needs a valid token, from HF_TOKEN or "hf auth login".';
  throw new BoxwoodError('not-found', reason, {}, { hint });
}

/** Like `firstModelFile`, where one of them must be there. */
export async function requireModelFile(
  name: string,
  files: string[],
  context: Context,
  hint?: string,
): Promise<string> {
  const path = await firstModelFile(name, files, context);
  if (path) return path;
  throw new BoxwoodError('unavailable', `The model ${name} has no ${files.join(' or ')}`, {}, { hint });
}

/** Like `firstModelFile`, without the network. */
export function findModelFile(name: string, files: string[]): string | undefined {
  const folders = isFolder(name) ? [name] : isModelName(name) ? cachesOf(name) : [];
  return folders.flatMap((folder) => files.map((file) => join(folder, file))).find(isFile);
}

function cachesOf(name: string): string[] {
  const names = [...new Set([repositoryOf(name), name])];
  return [
    ...names.map((each) => join(downloadedModelsFolder(), each)),
    // Where the first release kept tokenizers.
    join(cacheFolder(), 'tokenizers', names[0].replace('/', '--')),
    ...names.flatMap((each) => inHuggingFaceCache(each, 'snapshots')),
  ];
}

function inHuggingFaceCache(repository: string, part: 'snapshots' | '.no_exist'): string[] {
  const hub = withHome(process.env.HF_HUB_CACHE || join(huggingFaceHome(), 'hub'));
  const model = join(hub, `models--${repository.replace('/', '--')}`);
  const reference = join(model, 'refs/main');
  return isFile(reference) ? [join(model, part, readFileSync(reference, 'utf8').trim())] : [];
}

async function fetchFile(name: string, file: string, path: string, context: Context): Promise<Outcome> {
  const [url, stage, absence] = [hubUrl(name, file), `Downloading ${name}: ${file}`, hiddenBeside(path, 'absent')];
  try {
    context.progress({ stage, done: 0, unit: 'bytes' });
    const outcome = await download(url, path, stage, context);
    if (outcome === 'absent') writeFileSync(absence, '');
    return outcome;
  } catch (error) {
    context.signal.throwIfAborted();
    // A node without a network goes by what the hub said before.
    const notes = [absence, ...inHuggingFaceCache(repositoryOf(name), '.no_exist').map((folder) => join(folder, file))];
    if (notes.some(existsSync)) return 'absent';
    if (error instanceof BoxwoodError || (error as NodeJS.ErrnoException).syscall)
      throw toBoxwoodError(error, { path });
    const { message } = ((error as Error).cause ?? error) as Error;
    const reason = `${name} could not be downloaded from ${url}: ${message}`;
    throw new BoxwoodError('unavailable', reason, {}, { hint: OFFLINE_HINT, cause: error });
  }
}
