import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { someOf } from '../../base/wording.ts';
import { outlineJson } from '../../formats/json-outline.ts';
import { readTextHead } from '../../formats/text-input.ts';
import { cocoCaptions } from './coco.ts';
import type { AnnotationFile, TextFormat } from './source.ts';
import { vqa } from './vqa.ts';

/** The first that recognises a file reads it. */
const FORMATS: TextFormat[] = [vqa, cocoCaptions];

export interface RecognizedFile extends AnnotationFile {
  format: TextFormat;
  title: string;
  count: number;
}

export function formatNamed(name: string): TextFormat {
  return FORMATS.find((format) => format.name === name) as TextFormat;
}

export async function recognizeFile(path: string, context: Context): Promise<RecognizedFile> {
  const file = { path, json: await outlineJson(path, context) };
  for (const format of FORMATS) {
    const found = format.recognize(file);
    if (found) return { ...file, ...found, format };
  }
  const head = (await readTextHead(path)).trim();
  if (!head) throw new BoxwoodError('empty-input', 'the file is empty', { path });
  const known = FORMATS.map(({ name }) => name).join(', ');
  const content = file.json
    ? describeLists(file)
    : `it is not one JSON document, and starts with ${JSON.stringify(head.slice(0, 24))}`;
  throw new BoxwoodError('unknown-format', `not annotations that Boxwood reads (${known}): ${content}`, { path });
}

function describeLists({ json }: AnnotationFile): string {
  const lists = Array.from(json?.lists ?? [], ([name, { first }]) => {
    const members = first instanceof Map ? ` with ${someOf([...first.keys()])}` : '';
    return `a list${name && ` "${name}"`}${members}`;
  });
  return `it holds ${lists.join('; ') || 'no list'}`;
}
