// For each position of a row, an index into the padded text slots followed by the padded region slots. Pure.

type Gather = (position: number, text: number, boxes: number, textSlots: number) => number;

export const GATHERS = {
  /** UNITER's get_gather_index, and LightningDOT's get_gather_index_uniter. */
  uniter: (position, text, boxes, textSlots) =>
    position >= text && position < text + boxes ? textSlots + position - text : position,
  /** LightningDOT's get_gather_index. It is right only where no text is padded. */
  identity: (position) => position,
  /** LightningDOT's get_gather_index_img. */
  'image-first': (position, text, boxes, textSlots) =>
    position < boxes ? textSlots + position : position < boxes + text ? position - boxes : 0,
} satisfies Record<string, Gather>;

export type GatherName = keyof typeof GATHERS;
export const GATHER_NAMES = Object.keys(GATHERS) as GatherName[];
