// Asking the Hugging Face hub, or a mirror of it, for a file. It takes plain GETs, which every mirror answers.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const MOST_REDIRECTS = 10;

/** Models from before the hub had owners. */
const OWNERS: [RegExp, string][] = [
  [/^bert-/, 'google-bert'],
  [/^distilbert-/, 'distilbert'],
  [/^(xlm-)?roberta-/, 'FacebookAI'],
];

export function isModelName(text: string): boolean {
  return /^\w[\w.-]*(\/\w[\w.-]*)?$/.test(text) && !/\.(txt|json|gz)$/i.test(text);
}

export function repositoryOf(name: string): string {
  const owner = name.includes('/') ? undefined : OWNERS.find(([pattern]) => pattern.test(name))?.[1];
  return owner ? `${owner}/${name}` : name;
}

export function hubUrl(name: string, file: string): string {
  const endpoint = (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  return `${endpoint}/${repositoryOf(name)}/resolve/main/${file}`;
}

/** Where Hugging Face's own tools keep their cache and token. */
export function huggingFaceHome(): string {
  const { HF_HOME, XDG_CACHE_HOME } = process.env;
  return withHome(HF_HOME || join(XDG_CACHE_HOME || '~/.cache', 'huggingface'));
}

/** Python expands a `~` that a shell has left, as in a quoted value. */
export function withHome(path: string): string {
  return path.replace(/^~(?=\/|$)/, () => homedir());
}

function isOn(variable: string): boolean {
  return /^(1|true|yes|on)$/i.test(process.env[variable] ?? '');
}

/** In the order of `huggingface_hub`: a variable, and then the file that `hf auth login` writes. */
function hubToken(): string {
  if (isOn('HF_HUB_DISABLE_IMPLICIT_TOKEN')) return '';
  const { HF_TOKEN, HUGGING_FACE_HUB_TOKEN, HF_ACCESS_TOKEN, HF_TOKEN_PATH } = process.env;
  const given = HF_TOKEN || HUGGING_FACE_HUB_TOKEN || HF_ACCESS_TOKEN;
  const file = withHome(HF_TOKEN_PATH || join(huggingFaceHome(), 'token'));
  const token = (given || readable(file)).trim();
  // `fetch` would refuse it too, but its error quotes the value.
  if (/[^!-~]/.test(token)) throw new Error(`the token in ${given ? 'the environment' : file} is not one word`);
  return token;
}

/** A lab's shared HF_HOME may hold someone else's token. Public models need none. */
function readable(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

export interface HubAnswer {
  response: Response;
  /** False if it comes from a host that the hub redirected to. */
  isFromHub: boolean;
  /** The SHA-256 of a large file, or git's SHA-1 of a small one. */
  checksum?: string;
}

/** Redirects are followed here, because the checksum is in the hub's own answer, and the token is for the hub alone. */
export async function askHub(url: string, firstByte: number, signal: AbortSignal): Promise<HubAnswer> {
  if (isOn('HF_HUB_OFFLINE')) throw new Error('HF_HUB_OFFLINE is set');
  const token = hubToken();
  let [target, isFromHub] = [new URL(url), true];
  let checksum: string | undefined;
  for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
    isFromHub &&= target.origin === new URL(url).origin;
    const headers = new Headers({ 'accept-encoding': 'identity' });
    if (firstByte > 0) headers.set('range', `bytes=${firstByte}-`);
    if (token && isFromHub) headers.set('authorization', `Bearer ${token}`);
    const response = await fetch(target, { headers, signal, redirect: 'manual' });
    checksum ??= /^"?([\da-f]{64}|[\da-f]{40})"?$/.exec(response.headers.get('x-linked-etag') ?? '')?.[1];
    const location = response.status >= 300 && response.status < 400 && response.headers.get('location');
    if (!location) return { response, isFromHub, checksum };
    await response.body?.cancel();
    target = new URL(location, target);
  }
  throw new Error('the server redirects without end');
}
