// Filters that SQL accepts, but that do not mean what someone who knows Python would read in them.
import { isNumeric, type FieldType } from '../field-values.ts';
import { filterError, keywordOf, type Token } from './tokens.ts';

const ORDERINGS = ['<', '<=', '>', '>='];
const COMPARISONS = [...ORDERINGS, '=', '==', '!=', '<>'];
/** Each of these begins another comparison. */
const BREAKS = ['AND', 'OR', ',', 'WHEN', 'THEN', 'ELSE', 'WHERE', 'FROM', 'ON', 'HAVING'];
const BEFORE_OPERAND = ['', '(', 'NOT', ...BREAKS];
const ARITHMETIC = ['+', '-', '*', '/', '%', '||', '->', '->>'];

export function refuseSlips(tokens: readonly Token[], typeOf: (token: Token) => FieldType | undefined): void {
  refuseChains(tokens);
  for (const [index, token] of tokens.entries()) {
    const keyword = keywordOf(token);
    const next = keywordOf(tokens[index + 1]);
    if (COMPARISONS.includes(keyword) && next === 'NULL') {
      throw filterError(`"${token.source} NULL" is never true`, 'Write IS NULL or IS NOT NULL.');
    }
    if (keyword === 'RECURSIVE' || isPragma(token, tokens[index - 1]) || (keyword === 'WITH' && !typeOf(token))) {
      throw filterError(`${token.source} is not allowed`);
    }
    if ((keyword === 'RANDOM' || keyword === 'RANDOMBLOB') && next === '(') {
      throw filterError('a filter must choose the same samples each time', 'For a random part, use "boxwood subset".');
    }
    if (!BEFORE_OPERAND.includes(keywordOf(tokens[index - 1]))) continue;
    const other = comparedWith(tokens, index);
    if (other) refuseUnlike(token, other, typeOf(token), ORDERINGS.includes(next) || next === 'BETWEEN');
    if (other) refuseUnlike(other, token, typeOf(other), ORDERINGS.includes(next));
  }
}

/** These tables tell of the connection, not of the dataset. SQLite also takes a table's name in single quotes. */
function isPragma(token: Token, before: Token | undefined): boolean {
  const mayBeTable = token.kind !== 'text' || ['FROM', 'JOIN', 'IN', ',', '(', '.'].includes(keywordOf(before));
  return mayBeTable && /^pragma_/i.test(token.value);
}

/** SQL reads `200 < width < 500` as `(200 < width) < 500`, which is always true. */
function refuseChains(tokens: readonly Token[]): void {
  const hasCompared = [false];
  for (const token of tokens) {
    const keyword = keywordOf(token);
    if (keyword === '(') hasCompared.unshift(false);
    else if (keyword === ')') hasCompared.shift();
    else if (BREAKS.includes(keyword)) hasCompared[0] = false;
    else if (COMPARISONS.includes(keyword)) {
      if (hasCompared[0]) throw filterError('comparisons cannot be chained', 'Write 200 < width AND width < 500.');
      hasCompared[0] = true;
    }
  }
}

/** The lone token that the one at `index` is compared with, or the first of a list or range. */
function comparedWith(tokens: readonly Token[], index: number): Token | undefined {
  let at = index + 1;
  if (keywordOf(tokens[at]) === 'NOT') at++;
  const keyword = keywordOf(tokens[at++]);
  if (keyword === 'IN' && keywordOf(tokens[at]) === '(') at++;
  else if (keyword !== 'BETWEEN' && !COMPARISONS.includes(keyword)) return undefined;
  if (keywordOf(tokens[at]) === '-') at++;
  return ARITHMETIC.includes(keywordOf(tokens[at + 1])) ? undefined : tokens[at];
}

/** In SQL no text equals a number, and every text is greater. */
function refuseUnlike(field: Token, literal: Token, type: FieldType | undefined, isOrdering: boolean): void {
  // SQLite turns a number into text before it compares it with an id.
  if (type === undefined || (keywordOf(field) === 'ID' && !isOrdering)) return;
  if (type === 'text' && literal.kind === 'number') {
    const hint = `Write '${literal.source}' in quotes, or CAST(${field.source} AS REAL).`;
    throw filterError(`${field.source} holds text, and is compared with the number ${literal.source}`, hint);
  }
  if ((isNumeric(type) || type === 'boolean') && literal.kind === 'text') {
    const holds = type === 'boolean' ? 'true or false' : 'numbers';
    throw filterError(`${field.source} holds ${holds}, and is compared with the text ${literal.source}`);
  }
  if (type === 'json' && (literal.kind === 'number' || (literal.kind === 'text' && !/^[[{]/.test(literal.value)))) {
    const hint = `Write ${literal.source} IN (SELECT value FROM json_each(${field.source})), or ${field.source} ->> 'key'.`;
    throw filterError(`${field.source} holds lists or dicts, and is compared with ${literal.source}`, hint);
  }
}
