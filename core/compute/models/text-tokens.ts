// Texts to a model's input, cut to its length as Hugging Face's Python tokenizers cut them.
import type { ModelConfig, Tensors, Tokenizer } from './transformers.ts';

/** What a config.json leaves out because it is the default. */
const TOWER_LENGTHS: Record<string, number | undefined> = { clip: 77, siglip: 64 };
/** A tokenizer without a limit states 1e30. */
const UNSET_LENGTH = 1e9;

export class TextTokens {
  /** The most tokens that the model reads, special ones included. */
  readonly limit: number;
  /** How many texts were longer. */
  cutCount = 0;
  readonly #tokenizer: Tokenizer;
  readonly #padding: true | 'max_length';
  readonly #ending: bigint[];

  constructor(tokenizer: Tokenizer, config: ModelConfig) {
    this.limit = limitOf(tokenizer, config);
    this.#tokenizer = tokenizer;
    // SigLIP was trained on texts padded to full length, and reads its vector at the last place.
    this.#padding = config.model_type === 'siglip' ? 'max_length' : true;
    this.#ending = endingOf(tokenizer);
  }

  /** The library cuts off the end token with the rest. CLIP reads its vector there, so it is put back. */
  encode(texts: string[]): Tensors {
    const inputs = this.#tokenizer(texts, { padding: this.#padding, truncation: true, max_length: this.limit });
    if (inputs.input_ids?.dims[1] !== this.limit) return inputs;
    for (const [row, text] of texts.entries()) {
      if (this.#tokenizer.encode(text).length <= this.limit) continue;
      (inputs.input_ids.data as BigInt64Array).set(this.#ending, (row + 1) * this.limit - this.#ending.length);
      this.cutCount++;
    }
    return inputs;
  }
}

function limitOf({ model_max_length: stated }: Tokenizer, config: ModelConfig): number {
  const positions = config.text_config?.max_position_embeddings ?? config.max_position_embeddings;
  const usual = TOWER_LENGTHS[config.model_type ?? ''];
  if (usual) return Math.min(stated, positions ?? usual);
  // Other models may read more tokens than they have positions, or fewer.
  return stated < UNSET_LENGTH ? stated : (positions ?? stated);
}

/** The special tokens that follow a text. */
function endingOf(tokenizer: Tokenizer): bigint[] {
  const last = tokenizer.encode('a', { add_special_tokens: false }).at(-1);
  const whole = tokenizer.encode('a');
  return whole.slice(whole.lastIndexOf(last ?? NaN) + 1).map(BigInt);
}
