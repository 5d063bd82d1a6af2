// VQA's soft targets: ten people's answers, normalised as the official evaluation does, become labels and scores.
import { at, BoxwoodError } from '../../base/errors.ts';
import { parsePythonJson, pyFloat, WholeFloat, type PyDict, type PyValue } from '../../formats/json/python-json.ts';
import { readSideText, type TextReading } from '../../formats/text/text-input.ts';
import { idText, shown } from './sources/items.ts';
import { readPickledFile } from '../../formats/tables/pickled.ts';

export type AnswerTable = Map<string, number>;

const MAX_TABLE_BYTES = 64 << 20;
/** For one, two, three and more votes. */
const SCORES = [0.3, 0.6, 0.9, 1];
const PUNCTUATION = /[;/[\]"{}()=+\\_\-><@`,?!]/g;
const SPECIAL_PIECE = /^(\[CLS\]|<\/s>|<\|endoftext\|>)$/;
const ARTICLES = new Set(['a', 'an', 'the']);
const NUMBERS = 'zero one two three four five six seven eight nine ten'.split(' ');
const CONTRACTIONS =
  `ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't he'd he's isn't it'd it'll ma'am
  mustn't o'clock shouldn't that's there's they'd they'll they're they've wasn't we've weren't what's where's who's won't
  wouldn't you'd you'll you're you've`.split(/\s+/);
const SPELLINGS = new Map<string, string>([
  ['none', '0'],
  ...NUMBERS.map((word, value): [string, string] => [word, String(value)]),
  ...CONTRACTIONS.map((word): [string, string] => [word.replace("'", ''), word]),
]);

/** JSON or a pickle: a map from answer to label, or a list of the answers in label order. */
export async function readAnswerTable(path: string, reading: TextReading = {}): Promise<AnswerTable> {
  const stored = readPickledFile(path) ?? (await readJson(path, reading));
  const entries = Array.isArray(stored)
    ? stored.map((answer, label) => [answer, label])
    : stored instanceof Map
      ? [...stored]
      : [];
  const refusal = 'not an answer table such as {"yes": 0, "no": 1}';
  if (entries.length === 0) throw new BoxwoodError('unknown-format', refusal, { path });
  return new Map(
    entries.map(([answer, label]) => {
      if (typeof answer === 'string' && /^\d{1,9}$/.test(idText(label) ?? '')) return [answer, Number(idText(label))];
      throw new BoxwoodError('unknown-format', `${refusal}: it has ${shown(answer)}: ${shown(label)}`, { path });
    }),
  );
}

async function readJson(path: string, reading: TextReading): Promise<PyValue> {
  const text = await readSideText(path, MAX_TABLE_BYTES, reading);
  return at({ path }, () => parsePythonJson(text));
}

/** For a file that nobody called one. A tokenizer's vocab.json has the same form, but also has special pieces. */
export function looksLikeAnswerTable(stored: PyValue | undefined): stored is AnswerTable {
  if (!(stored instanceof Map) || !stored.has('yes') || !stored.has('no')) return false;
  return stored.entries().every(([answer, label]) => Number.isInteger(label) && !SPECIAL_PIECE.test(answer));
}

export function normalizeAnswer(answer: string): string {
  const hasGroupedDigits = /\d,\d/.test(answer);
  const isDeleted = (mark: string): boolean =>
    hasGroupedDigits || answer.includes(`${mark} `) || answer.includes(` ${mark}`);
  const words = answer
    .replace(PUNCTUATION, (mark) => (isDeleted(mark) ? '' : ' '))
    .replace(/\.(?!\d)/g, '')
    .toLowerCase()
    .split(/\s+/);
  return words
    .filter((word) => word && !ARTICLES.has(word))
    .map((word) => SPELLINGS.get(word) ?? word)
    .join(' ');
}

/** Answers that the table lacks are left out. Scores are floats, 1.0 too, or the trainer makes an integer tensor. */
export function softTarget(answers: PyValue | undefined, table: AnswerTable): PyDict {
  if (!Array.isArray(answers)) throw new BoxwoodError('missing-field', 'its annotation has no list of "answers"');
  const votes = new Map<number, number>();
  for (const entry of answers) {
    const answer = entry instanceof Map ? entry.get('answer') : entry;
    if (typeof answer !== 'string') throw new BoxwoodError('bad-value', 'an answer is not text', { field: 'answers' });
    const label = table.get(normalizeAnswer(answer));
    if (label !== undefined) votes.set(label, (votes.get(label) ?? 0) + 1);
  }
  // Visual Genome's questions have a single answer.
  const scoreOf = (count: number): number => (answers.length === 1 ? 1 : SCORES[Math.min(count, SCORES.length) - 1]);
  return targetOf(new Map(Array.from(votes, ([label, count]) => [label, scoreOf(count)])));
}

/** From `{"red": 1, "blue": 0.3}`, as LXMERT's files have it. */
export function scoredTarget(answers: PyDict, table: AnswerTable): PyDict {
  const scores = new Map<number, number>();
  for (const [answer, given] of answers) {
    if (given === null) continue; // Parquet gives each row the answers of all rows.
    const score = given instanceof WholeFloat ? given.value : given;
    if (typeof score !== 'number' || !(score >= 0 && score <= 1)) {
      throw new BoxwoodError('bad-value', `the answer "${answer}" has ${shown(given)}, which is no score from 0 to 1`);
    }
    const label = table.get(answer) ?? table.get(normalizeAnswer(answer));
    if (label !== undefined) scores.set(label, Math.max(score, scores.get(label) ?? 0));
  }
  return targetOf(scores);
}

function targetOf(scores: Map<number, number>): PyDict {
  return new Map<string, PyValue>()
    .set('labels', [...scores.keys()])
    .set('scores', Array.from(scores.values(), pyFloat));
}
