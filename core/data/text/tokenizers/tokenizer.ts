export interface Tokens {
  /** Without CLS and SEP, which loaders add. */
  ids: number[];
  pieces: string[];
}

export interface Tokenizer {
  readonly size: number;
  encode(text: string): Tokens;
  decode(ids: readonly number[]): string;
  idOf(piece: string): number | undefined;
}

export interface WordPieceSpec {
  kind: 'word-piece';
  /** A piece's id is its position. */
  pieces: string[];
  lowerCase: boolean;
  stripAccents: boolean;
}

/** A tokenizer as plain data, from which each thread makes its own. */
export type TokenizerSpec = WordPieceSpec | { kind: 'library'; json: string };
