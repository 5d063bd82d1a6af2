// meta.json: the token ids that UNITER's loaders need, after the command line that made the DB.
import { BoxwoodError } from '../../base/errors.ts';
import type { PyDict, PyValue } from '../../formats/json/python-json.ts';
import type { Tokenizer } from './tokenizers/tokenizer.ts';

/** Other writers leave fields out, and those besides the ids are unreliable. */
export interface TextMeta {
  UNK?: number;
  CLS?: number;
  SEP?: number;
  MASK?: number;
  /** The half-open range from which masked-language training draws random tokens. */
  v_range?: [number, number];
  task?: string;
  /** UNITER's and LightningDOT's names for the vocabulary. */
  toker?: string;
  bert?: string;
  [other: string]: unknown;
}

const SPECIAL_PIECES = {
  UNK: ['[UNK]', '<unk>'],
  CLS: ['[CLS]', '<s>'],
  SEP: ['[SEP]', '</s>'],
  MASK: ['[MASK]', '<mask>'],
};

export function vocabularyMeta(tokenizer: Tokenizer): PyDict {
  const specials = Object.entries(SPECIAL_PIECES).map(([name, spellings]): [string, number] => {
    const id = spellings.map((piece) => tokenizer.idOf(piece)).find((found) => found !== undefined);
    if (id !== undefined) return [name, id];
    throw new BoxwoodError('missing-field', `the vocabulary has no ${spellings.join(' or ')}, which the trainer needs`);
  });
  return new Map<string, PyValue>([
    ...specials,
    [
      'v_range',
      ordinaryRange(
        tokenizer,
        specials.map(([, id]) => id),
      ),
    ],
  ]);
}

/** BERT's ordinary pieces start at "!". Others' lie between the special ones at either end. */
function ordinaryRange(tokenizer: Tokenizer, specialIds: number[]): [number, number] {
  const { size } = tokenizer;
  const start = tokenizer.idOf('[UNK]') === undefined ? undefined : tokenizer.idOf('!');
  if (start !== undefined) return [start, size];
  const atStart = specialIds.filter((id) => id < size - specialIds.length);
  const atEnd = specialIds.filter((id) => !atStart.includes(id));
  return [Math.max(-1, ...atStart) + 1, Math.min(size, ...atEnd)];
}
