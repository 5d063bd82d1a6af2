import { checkpoint, type Context } from '../../base/context.ts';
import { imageDbs, textDbs } from './open-databases.ts';

const MOST_IN_ONE_DB = 5;

export interface KeySearch {
  images: string[];
  texts: string[];
  text: string;
}

/** Text ids that equal `text`, and image keys that hold it, since people remember the number and not its padding. */
export async function findKeys(
  { images, texts, text }: KeySearch,
  context: Context,
): Promise<{ path: string; key: string }[]> {
  const found: { path: string; key: string }[] = [];
  for (const path of [...images, ...texts]) {
    await checkpoint(context);
    try {
      const keys = images.includes(path) ? imageKeys(path, text) : textIds(path, text);
      found.push(...keys.map((key) => ({ path, key })));
    } catch {
      // A DB that has moved or is damaged says so on its own page, and must not spoil the search of the others.
    }
  }
  return found;
}

function imageKeys(path: string, text: string): string[] {
  const holding = imageDbs
    .get(path)
    .keys()
    .filter((key) => key.includes(text));
  const isWholeNumber = (key: string): boolean => /(\d+)\D*$/.exec(key)?.[1].replace(/^0+/, '') === text;
  return [...new Set([...holding.filter(isWholeNumber), ...holding.slice(0, MOST_IN_ONE_DB)])].slice(0, MOST_IN_ONE_DB);
}

function textIds(path: string, text: string): string[] {
  return textDbs.get(path).lmdb.find(text) ? [text] : [];
}
