// The turns of a conversation, as LLaVA, ShareGPT, LLaMA-Factory and xtuner write them.
import { BoxwoodError } from '../../base/errors.ts';
import type { SampleText } from '../../data/datasets/sample.ts';
import { shown } from '../../data/text/sources/items.ts';
import type { PyDict, PyValue } from '../../formats/json/python-json.ts';
import { typedCell } from '../../formats/tables/cells.ts';

export const TURN_COLUMNS = ['conversations', 'messages', 'conversation'];
const IMAGE_MARK = /<image>|<IMG_CONTEXT>/;

export type ConversationDialect = 'llava' | 'messages';

export interface Conversation {
  turns: SampleText[];
  /** Those that the turns themselves name. */
  photoNames: string[];
}

/** Undefined unless the cell is a list of turns. */
export function dialectOf(cell: PyValue | undefined): ConversationDialect | undefined {
  const turns = turnsIn(cell);
  const first = Array.isArray(turns) ? turns[0] : undefined;
  if (!(first instanceof Map)) return undefined;
  if (first.has('from') && first.has('value')) return 'llava';
  return first.has('role') && first.has('content') ? 'messages' : undefined;
}

export function conversationIn(cell: PyValue | undefined, field: string): Conversation {
  const turns = turnsIn(cell);
  if (!Array.isArray(turns)) {
    if (turns === undefined || turns === null) throw new BoxwoodError('missing-field', `the item has no "${field}"`);
    throw new BoxwoodError('bad-value', `${shown(turns)} is not a list of turns`, { field });
  }
  const photoNames: string[] = [];
  return { turns: turns.map((turn) => turnOf(turn, field, photoNames)), photoNames };
}

/** Older releases of `datasets` store a sequence of turns as a list for each key. */
function turnsIn(cell: PyValue | undefined): PyValue | undefined {
  const value = typedCell(cell);
  if (!(value instanceof Map) || value.size === 0 || !value.values().every(Array.isArray)) return value;
  const lists = [...(value as Map<string, PyValue[]>)];
  if (lists.some(([, { length }]) => length !== lists[0][1].length)) return value;
  return lists[0][1].map((_, turn) => new Map(lists.map(([key, list]) => [key, list[turn]])));
}

function turnOf(turn: PyValue, field: string, photoNames: string[]): SampleText {
  const fields: PyDict = new Map(turn instanceof Map ? turn : []);
  const [roleKey, textKey] = fields.has('from') ? ['from', 'value'] : ['role', 'content'];
  const [role, content] = [fields.get(roleKey), fields.get(textKey)];
  if (
    typeof role !== 'string' ||
    content === undefined ||
    !(content === null || typeof content === 'string' || Array.isArray(content))
  ) {
    throw new BoxwoodError('bad-value', `${shown(turn)} is not a turn, with a role and a text`, { field });
  }
  fields.delete(roleKey);
  fields.delete(textKey);
  if (!Array.isArray(content)) return { role, text: content ?? '', fields };
  const parts = content.map((part) => (part instanceof Map ? part : new Map<string, PyValue>([['text', part]])));
  const textOf = (part: PyDict): string => [part.get('text')].find((text) => typeof text === 'string') ?? '';
  const isPhoto = (part: PyDict): boolean => part.get('type') === 'image' || part.get('type') === 'image_url';
  // A part stands where its mark would, unless the text has marks of its own.
  const mark = parts.some((part) => IMAGE_MARK.test(textOf(part))) ? '' : '<image>';
  for (const part of parts.filter(isPhoto)) {
    const given = ['image_url', 'image', 'url', 'path'].map((key) => part.get(key)).find(Boolean);
    const name = given instanceof Map ? given.get('url') : given;
    if (typeof name !== 'string') continue;
    if (name.startsWith('data:')) {
      const reason = 'the photo is in the text as base64, and a dataset can only link to photos in files';
      throw new BoxwoodError('unsupported-format', reason, { field });
    }
    photoNames.push(name);
  }
  const others = parts.filter((part) => textOf(part) === '' && part.get('type') !== 'text');
  if (others.length > 0) fields.set('parts', others);
  return { role, text: parts.map((part) => (isPhoto(part) ? mark : textOf(part))).join(''), fields };
}
