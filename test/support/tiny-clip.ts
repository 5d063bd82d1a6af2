// A CLIP-shaped ONNX model whose vectors are colours: a photo's mean, and the mean of a text's colour words.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeJson } from './texts.ts';

const [FLOAT, INT64, INT, INTS] = [1, 7, 2, 7];
const WORDS = ['[PAD]', '[UNK]', 'red', 'green', 'blue'];

const varint = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >> 7)]);

/** Protocol buffers, from field numbers to numbers, text, bytes, messages or lists of them. */
function message(fields) {
  const encode = (number, value) => {
    if (typeof value === 'number') return [...varint(number << 3), ...varint(value)];
    const bytes = typeof value === 'string' || Buffer.isBuffer(value) ? Buffer.from(value) : message(value);
    return [...varint((number << 3) | 2), ...varint(bytes.length), ...bytes];
  };
  return Buffer.from(
    Object.entries(fields).flatMap(([number, values]) => [values].flat().flatMap((value) => encode(number, value))),
  );
}

const port = (name, type, axes) => ({ 1: name, 2: { 1: { 1: type, 2: { 1: axes.map((axis) => ({ 2: axis })) } } } });
const mean = (from, to, axes) => ({
  1: from,
  2: to,
  4: 'ReduceMean',
  5: [
    { 1: 'axes', 8: axes, 20: INTS },
    { 1: 'keepdims', 3: 0, 20: INT },
  ],
});
const model = (graph) => message({ 1: 8, 7: { 2: 'tiny', ...graph }, 8: { 2: 13 } });

export function writeTinyClip(folder) {
  mkdirSync(join(folder, 'onnx'), { recursive: true });
  const table = Buffer.from(Float32Array.of(0, 0, 0, 0.1, 0.1, 0.1, 1, 0, 0, 0, 1, 0, 0, 0, 1).buffer);
  const vision = {
    1: mean('pixel_values', 'image_embeds', [2, 3]),
    11: port('pixel_values', FLOAT, ['n', 'c', 'h', 'w']),
    12: port('image_embeds', FLOAT, ['n', 'c']),
  };
  const text = {
    1: [{ 1: ['table', 'input_ids'], 2: 'words', 4: 'Gather' }, mean('words', 'text_embeds', [1])],
    5: { 1: [WORDS.length, 3], 2: FLOAT, 8: 'table', 9: table },
    11: port('input_ids', INT64, ['n', 'tokens']),
    12: port('text_embeds', FLOAT, ['n', 'c']),
  };
  writeFileSync(join(folder, 'onnx/vision_model.onnx'), model(vision));
  writeFileSync(join(folder, 'onnx/text_model.onnx'), model(text));
  const vocab = Object.fromEntries(WORDS.map((word, id) => [word, id]));
  const files = {
    config: { model_type: 'clip' },
    preprocessor_config: {
      image_processor_type: 'CLIPImageProcessor',
      do_resize: true,
      size: { height: 8, width: 8 },
      do_rescale: true,
      rescale_factor: 1 / 255,
      do_convert_rgb: true,
    },
    tokenizer_config: {
      tokenizer_class: 'BertTokenizer',
      pad_token: '[PAD]',
      unk_token: '[UNK]',
      model_max_length: 16,
    },
    tokenizer: {
      added_tokens: [],
      normalizer: null,
      pre_tokenizer: { type: 'BertPreTokenizer' },
      post_processor: null,
      decoder: null,
      model: { type: 'WordPiece', unk_token: '[UNK]', continuing_subword_prefix: '##', vocab },
    },
  };
  for (const [name, content] of Object.entries(files)) writeJson(join(folder, `${name}.json`), content);
  return folder;
}
