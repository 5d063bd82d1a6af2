import type { TextTokens } from './text-tokens.ts';
import type { Tensor } from './transformers.ts';

export type Modality = 'text' | 'image';

/** A loaded model, before its states are pooled. */
export interface Network {
  /** Absent for photos. */
  tokens?: Pick<TextTokens, 'limit' | 'cutCount'>;
  /** Of a text, or a photo's bytes. */
  prepare(item: string | Uint8Array): Promise<unknown>;
  /** A vector for each item, or else a state for each of its tokens. `mask` is 0 for padding. */
  run(prepared: unknown[]): Promise<{ vectors?: Tensor; states?: Tensor; mask?: Tensor }>;
  close(): Promise<unknown>;
}
