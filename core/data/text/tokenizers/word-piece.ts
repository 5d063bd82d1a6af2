// BERT's tokenizer. It works word by word, as UNITER does, and remembers each word: text repeats few of them.
import type { Tokenizer, Tokens, WordPieceSpec } from './tokenizer.ts';
import { WordCache } from './word-cache.ts';

export const BERT_SPECIAL_PIECES = ['[PAD]', '[UNK]', '[CLS]', '[SEP]', '[MASK]'];
export const LONGEST_WORD = 100;

const SPECIAL = /(\[(?:PAD|UNK|CLS|SEP|MASK)\])/;
const DROPPED = /[\p{Cc}\p{Cf}\p{Co}\p{Cs}\ufffd]/gu;
const CJK = String.raw`\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\u{20000}-\u{2a6df}\u{2a700}-\u{2ceaf}\u{2f800}-\u{2fa1f}`;
const STANDS_ALONE = String.raw`\p{P}!-/:-@\[-\x60{-~${CJK}`;
const TOKEN = new RegExp(`[${STANDS_ALONE}]|[^${STANDS_ALONE}]+`, 'gu');
const WIDE_SPACE = /[\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]/;

/** What Python's `str.split` splits on. */
function isSpace(code: number): boolean {
  if (code <= 0x20) return code >= 0x1c || (code >= 0x09 && code <= 0x0d);
  return code >= 0x85 && WIDE_SPACE.test(String.fromCharCode(code));
}

export class WordPieceTokenizer implements Tokenizer {
  readonly size: number;
  readonly #spec: WordPieceSpec;
  readonly #ids = new Map<string, number>();
  readonly #words = new WordCache((word) => this.#tokenizeWord(word));
  /** The pieces as they are written inside a word. */
  readonly #innerPieces: string[];

  constructor(spec: WordPieceSpec) {
    this.#spec = spec;
    this.#innerPieces = spec.pieces.map((piece) => `@@${piece}`);
    this.size = spec.pieces.length;
    spec.pieces.forEach((piece, id) => this.#ids.set(piece, id));
  }

  idOf(piece: string): number | undefined {
    return this.#ids.get(piece);
  }

  /** A piece that does not start a word gets `@@` in front, as in LightningDOT's `toked_*` fields. */
  encode(text: string): Tokens {
    const ids: number[] = [];
    const pieces: string[] = [];
    for (let start = 0, end = 0; start < text.length; start = ++end) {
      let hash = 0;
      for (; end < text.length; end++) {
        const code = text.charCodeAt(end);
        if (isSpace(code)) break;
        hash = (Math.imul(hash, 131) + code) | 0;
      }
      if (end === start) continue;
      const first = ids.length;
      this.#words.appendIds(text, start, end, hash, ids);
      for (let index = first; index < ids.length; index++) {
        pieces.push((index === first ? this.#spec.pieces : this.#innerPieces)[ids[index]]);
      }
    }
    return { ids, pieces };
  }

  decode(ids: readonly number[]): string {
    const spaced = ids.map((id) => this.#spec.pieces[id] ?? '[UNK]').join(' ');
    return spaced
      .replaceAll(' ##', '')
      .replace(/ (['-]) /g, '$1')
      .replace(/ (?=[.,!?;:])/g, '');
  }

  #tokenizeWord(word: string): number[] {
    const pieces = word.split(SPECIAL).flatMap((part, index) => {
      if (index % 2 === 1 && this.#ids.has(part)) return [part];
      return (this.#normalize(part).match(TOKEN) ?? []).flatMap((token) => this.#split(token));
    });
    return pieces.map((piece) => this.#ids.get(piece) as number);
  }

  #normalize(word: string): string {
    let text = word.replace(DROPPED, '');
    if (this.#spec.stripAccents) text = text.normalize('NFD').replace(/\p{Mn}/gu, '');
    // Letter by letter, so that a final Σ becomes σ as in the `tokenizers` library.
    return this.#spec.lowerCase ? Array.from(text, (letter) => letter.toLowerCase()).join('') : text;
  }

  /** The longest match from the left, again and again. */
  #split(token: string): string[] {
    if (token.length > LONGEST_WORD && Array.from(token).length > LONGEST_WORD) return ['[UNK]'];
    const pieces: string[] = [];
    for (let start = 0, end = token.length; start < token.length;) {
      const piece = (start > 0 ? '##' : '') + token.slice(start, end);
      if (this.#ids.has(piece)) {
        pieces.push(piece);
        [start, end] = [end, token.length];
      } else if (--end === start) return ['[UNK]'];
    }
    return pieces;
  }
}
