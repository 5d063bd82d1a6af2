// From what --tokenizer names to a tokenizer.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Context } from '../../../base/context.ts';
import { at, BoxwoodError } from '../../../base/errors.ts';
import { isFile, isFolder } from '../../../base/files.ts';
import { isModelName } from '../../../compute/models/hub.ts';
import { findModelFile, firstModelFile } from '../../../compute/models/model-files.ts';
import { readJsonFile } from '../../../formats/json/json-file.ts';
import { parsePlainJson } from '../../../formats/json/python-json.ts';
import { readSideText } from '../../../formats/text/text-input.ts';
import type { Tokenizer, TokenizerSpec } from './tokenizer.ts';
import { BERT_SPECIAL_PIECES, LONGEST_WORD, WordPieceTokenizer } from './word-piece.ts';

/** In order of preference: tokenizer.json says itself whether to lower-case. */
const TOKENIZER_FILES = ['tokenizer.json', 'vocab.txt'];
const MAX_TOKENIZER_BYTES = 256 << 20;
const MAX_TOKENIZER_LINES = 2 ** 23;

/** The file for a path, a model's folder or a model that was downloaded before. */
export function findTokenizerFile(source: string): string | undefined {
  return isFile(source) ? source : findModelFile(source, TOKENIZER_FILES);
}

export async function loadTokenizerSpec(source: string, context: Context): Promise<TokenizerSpec> {
  let path = findTokenizerFile(source);
  if (!path && (isFolder(source) || !isModelName(source))) {
    const reason = isFolder(source) ? `this folder holds no ${TOKENIZER_FILES.join(' or ')}` : 'no such tokenizer file';
    throw new BoxwoodError('not-found', reason, { path: source });
  }
  path ??= await firstModelFile(source, TOKENIZER_FILES, context);
  if (!path) {
    const reason = `"${source}" is neither a file nor a model with a tokenizer on the Hugging Face hub`;
    throw new BoxwoodError('not-found', reason);
  }
  return parseTokenizerFile(path, await readSideText(path, MAX_TOKENIZER_BYTES, context, MAX_TOKENIZER_LINES));
}

export function parseTokenizerFile(path: string, text: string): TokenizerSpec {
  return at({ path }, () =>
    /^\s*\{\s*"/.test(text) ? parseTokenizerJson(text) : parseVocabulary(text, dirname(path)),
  );
}

function parseVocabulary(text: string, folder: string): TokenizerSpec {
  const pieces = text.split(/\r\n?|\n/).map((line) => line.replace(/(?<![ \t])[ \t]+$/, ''));
  while (pieces.at(-1) === '') pieces.pop();
  if (!pieces.includes('[UNK]')) {
    throw new BoxwoodError('unknown-format', 'not a tokenizer.json, nor a BERT vocabulary: no line of it is [UNK]');
  }
  // The file's name may be just vocab.txt, but only a cased vocabulary has capitals.
  const lowerCase = configuredLowerCase(folder) ?? !pieces.some((piece) => /^(##)?[A-Z]/.test(piece));
  return { kind: 'word-piece', pieces, lowerCase, stripAccents: lowerCase };
}

function configuredLowerCase(folder: string): boolean | undefined {
  const path = join(folder, 'tokenizer_config.json');
  const config = isFile(path) ? readJsonFile(path) : undefined;
  const setting = config instanceof Map ? config.get('do_lower_case') : undefined;
  return typeof setting === 'boolean' ? setting : undefined;
}

interface TokenizerJson {
  added_tokens?: { content: string }[];
  normalizer?: Record<string, unknown> | null;
  pre_tokenizer?: { type: string } | null;
  model?: { vocab?: Record<string, number> } & Record<string, unknown>;
}

function parseTokenizerJson(json: string): TokenizerSpec {
  const parsed = parsePlainJson(json) as TokenizerJson;
  const vocabulary = parsed.model?.vocab;
  if (!vocabulary) throw new BoxwoodError('unknown-format', 'not a tokenizer.json: it has no "model" with a "vocab"');
  const entries = isPlainBert(parsed) ? Object.entries(vocabulary).sort((a, b) => a[1] - b[1]) : undefined;
  if (!entries?.every(([, id], position) => id === position)) return { kind: 'library', json };
  const lowerCase = Boolean(parsed.normalizer?.lowercase);
  const stripAccents = Boolean(parsed.normalizer?.strip_accents ?? lowerCase);
  return { kind: 'word-piece', pieces: entries.map(([piece]) => piece), lowerCase, stripAccents };
}

function isPlainBert({ added_tokens = [], normalizer, pre_tokenizer, model }: TokenizerJson): boolean {
  return (
    normalizer?.type === 'BertNormalizer' &&
    normalizer.clean_text === true &&
    normalizer.handle_chinese_chars === true &&
    pre_tokenizer?.type === 'BertPreTokenizer' &&
    model?.unk_token === '[UNK]' &&
    model.continuing_subword_prefix === '##' &&
    model.max_input_chars_per_word === LONGEST_WORD &&
    Array.isArray(added_tokens) &&
    added_tokens.every(
      (token) => BERT_SPECIAL_PIECES.includes(token?.content) && model.vocab?.[token.content] !== undefined,
    )
  );
}

export function createTokenizer(spec: TokenizerSpec): Tokenizer {
  return spec.kind === 'word-piece' ? new WordPieceTokenizer(spec) : libraryTokenizer(spec.json);
}

/** These see the whole text, because a space is part of their pieces. */
function libraryTokenizer(json: string): Tokenizer {
  const library = createRequire(import.meta.url)('@huggingface/tokenizers') as typeof import('@huggingface/tokenizers');
  try {
    const tokenizer = new library.Tokenizer(JSON.parse(json) as object, {});
    return {
      size: tokenizer.get_vocab(true).size,
      idOf: (piece) => tokenizer.token_to_id(piece),
      decode: (ids) => (ids.length > 0 ? tokenizer.decode([...ids]).trim() : ''),
      encode(text) {
        const { ids, tokens } = tokenizer.encode(text, { add_special_tokens: false });
        return { ids, pieces: tokens };
      },
    };
  } catch (cause) {
    const reason = `this tokenizer cannot be used: ${(cause as Error).message}`;
    throw new BoxwoodError('unsupported-format', reason, {}, { cause });
  }
}
