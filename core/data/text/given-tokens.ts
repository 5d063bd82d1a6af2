import { BoxwoodError } from '../../base/errors.ts';
import { counted } from '../../base/wording.ts';
import type { Tokenizer } from './tokenizers/tokenizer.ts';

/** Ids that a source holds in place of a text. The loaders add CLS, SEP and padding, so those around it are dropped. */
export function givenTokens(given: number[], tokenizer: Tokenizer): { ids: number[]; pieces?: undefined } {
  const stray = given.find((id) => id < 0 || id >= tokenizer.size);
  if (stray !== undefined) {
    const reason = `${stray} is no token id: the vocabulary has ${counted(tokenizer.size, 'piece')}`;
    throw new BoxwoodError('bad-value', reason, { field: 'input_ids' });
  }
  const [opening, closing] = [
    ['[CLS]', '<s>'],
    ['[SEP]', '</s>', '[PAD]', '<pad>'],
  ].map((pieces) => pieces.map((piece) => tokenizer.idOf(piece)));
  return {
    ids: given.slice(Number(opening.includes(given[0])), given.findLastIndex((id) => !closing.includes(id)) + 1),
  };
}
