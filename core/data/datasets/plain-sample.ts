import { plainFields } from './field-values.ts';
import { isConversation, type Sample } from './sample.ts';

/** A sample for `--json` and the window. */
export interface PlainSample {
  id: string;
  texts: string[];
  /** For a conversation: who says each text. */
  roles?: string[];
  /** Their names. */
  photos: string[];
  boxes?: { label: string; x: number; y: number; width: number; height: number; photo: number }[];
  fields: Record<string, unknown>;
  tags: string[];
}

export function plainSample(sample: Sample): PlainSample {
  const { id, texts, photos, boxes, fields, tags } = sample;
  return {
    id,
    texts: texts.map(({ text }) => text),
    roles: isConversation(sample) ? texts.map(({ role }) => role ?? '') : undefined,
    photos: photos.map(({ name }) => name),
    boxes: boxes.length > 0 ? boxes.map(({ fields: _, ...box }) => box) : undefined,
    fields: plainFields(fields),
    tags,
  };
}
