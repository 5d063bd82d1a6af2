// Asking the Hugging Face hub, or a mirror of it, for a file. It takes plain GETs, which every mirror answers.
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

export interface HubAnswer {
  response: Response;
  /** False if it comes from a host that the hub redirected to. */
  isFromHub: boolean;
  /** The SHA-256 of a large file, or git's SHA-1 of a small one. */
  checksum?: string;
}

/** Redirects are followed here, because the checksum is in the hub's own answer, and the token is for the hub alone. */
export async function askHub(url: string, firstByte: number, signal: AbortSignal): Promise<HubAnswer> {
  const { HF_ACCESS_TOKEN, HF_TOKEN = HF_ACCESS_TOKEN, HF_HUB_OFFLINE = '' } = process.env;
  if (/^(1|true|yes|on)$/i.test(HF_HUB_OFFLINE)) throw new Error('HF_HUB_OFFLINE is set');
  let [target, isFromHub] = [new URL(url), true];
  let checksum: string | undefined;
  for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
    isFromHub &&= target.origin === new URL(url).origin;
    const headers = new Headers({ 'accept-encoding': 'identity' });
    if (firstByte > 0) headers.set('range', `bytes=${firstByte}-`);
    if (HF_TOKEN && isFromHub) headers.set('authorization', `Bearer ${HF_TOKEN}`);
    const response = await fetch(target, { headers, signal, redirect: 'manual' });
    checksum ??= /^"?([\da-f]{64}|[\da-f]{40})"?$/.exec(response.headers.get('x-linked-etag') ?? '')?.[1];
    const location = response.status >= 300 && response.status < 400 && response.headers.get('location');
    if (!location) return { response, isFromHub, checksum };
    await response.body?.cancel();
    target = new URL(location, target);
  }
  throw new Error('the server redirects without end');
}
