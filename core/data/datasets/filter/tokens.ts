// A filter as SQL tokens. Knowing them is enough to keep it one expression, and to see which fields it reads.
import { BoxwoodError } from '../../../base/errors.ts';

export interface Token {
  /** A `word` is a keyword, a function or a field. A `name` is a field in quotes. */
  kind: 'word' | 'name' | 'text' | 'number' | 'symbol';
  /** As it was typed. */
  source: string;
  /** A name or text without its quotes. */
  value: string;
  start: number;
}

const MAX_FILTER_CHARACTERS = 1 << 20;

const PATTERNS: [Token['kind'], RegExp][] = [
  ['text', /'[^']*(?:''[^']*)*'/y],
  ['name', /"[^"]*(?:""[^"]*)*"|`[^`]*`/y],
  ['number', /0x[\da-f]+|(?:\d[\d_]*\.?\d*|\.\d+)(?:e[-+]?\d+)?/iy],
  ['word', /[\p{L}_][\p{L}\p{N}\p{M}_]*/uy],
  ['symbol', /->>|->|\|\||<>|[<>=!]=|(?!--|\/\*)[-+*/%<>=(),.]/y],
];

/** What to say about a character that starts no token. */
const INSTEAD: Record<string, string> = {
  "'": "this quote is not closed; inside a text, write it twice: 'it''s'",
  '"': 'this quote is not closed',
  '&': 'write AND',
  '|': 'write OR',
  '!': 'write NOT',
  '~': 'write NOT',
  ';': 'a filter is one expression',
  '-': 'a filter has no comments',
  '/': 'a filter has no comments',
  '[': "write a list as IN ('a', 'b'), and a part of a field as field ->> 'key'",
  '‘': "write a text in straight quotes: 'cat'",
  '“': "write a text in straight single quotes: 'cat'",
};

export function filterError(reason: string, hint?: string): BoxwoodError {
  return new BoxwoodError('usage', `The filter cannot be used: ${reason}`, {}, { hint });
}

export function tokenize(filter: string): Token[] {
  if (filter.length > MAX_FILTER_CHARACTERS) throw filterError('it is longer than 1,048,576 characters');
  if (filter.includes('\0')) throw filterError('it holds a NUL character');
  const tokens: Token[] = [];
  let depth = 0;
  for (let start = 0; start < filter.length;) {
    if (/\s/.test(filter[start])) {
      start++;
      continue;
    }
    const token = tokenAt(filter, start);
    depth += Number(token.source === '(') - Number(token.source === ')');
    if (depth < 0) throw filterError(`the ")" at character ${start + 1} closes nothing`);
    tokens.push(token);
    start += token.source.length;
  }
  if (depth > 0) throw filterError('a "(" is not closed');
  if (tokens.length === 0) throw filterError('it is empty');
  return tokens;
}

function tokenAt(filter: string, start: number): Token {
  for (const [kind, pattern] of PATTERNS) {
    pattern.lastIndex = start;
    const source = pattern.exec(filter)?.[0];
    if (source === undefined) continue;
    const isQuoted = kind === 'text' || kind === 'name';
    const value = isQuoted ? source.slice(1, -1).replaceAll(source[0].repeat(2), source[0]) : source;
    return { kind, source, value, start };
  }
  const character = filter[start];
  const advice = INSTEAD[character] ? `: ${INSTEAD[character]}` : '';
  throw filterError(`${character} at character ${start + 1} is not understood${advice}`);
}

/** A keyword in capitals, or a symbol. Other tokens have none. */
export function keywordOf(token: Token | undefined): string {
  return token?.kind === 'word' || token?.kind === 'symbol' ? token.source.toUpperCase() : '';
}

/** The parts that top-level ANDs join. With a top-level OR, the whole filter is one part. */
export function splitAtAnds(tokens: readonly Token[]): Token[][] {
  const parts: Token[][] = [[]];
  let depth = 0;
  let openBetweens = 0;
  for (const token of tokens) {
    const keyword = keywordOf(token);
    if (keyword === '(' || keyword === 'CASE') depth++;
    else if (keyword === ')' || keyword === 'END') depth--;
    else if (depth === 0 && keyword === 'OR') return [[...tokens]];
    else if (depth === 0 && keyword === 'BETWEEN') openBetweens++;
    else if (depth === 0 && keyword === 'AND' && openBetweens > 0) openBetweens--;
    else if (depth === 0 && keyword === 'AND') {
      parts.push([]);
      continue;
    }
    parts.at(-1)?.push(token);
  }
  // A field may be called "end".
  return depth === 0 && parts.every((part) => part.length > 0) ? parts : [[...tokens]];
}
