// Which of a Faster R-CNN's boxes are kept: its proposals, and then UNITER's or LXMERT's choice among them.
import type { PhotoSize } from '../../formats/photos/pixels.ts';
import type { Tensor } from '../onnx/session.ts';
import { boxAround, boxAt, clipBox, overlapOf, rowsByScore, suppress, type ClassScores } from './boxes.ts';
import { MOST_BOXES, type Box } from './detector.ts';
import { CELL_SIZE } from './faster-rcnn-graphs.ts';
import type { FasterRcnnSettings } from './settings.ts';

const LARGEST_GROWTH = Math.log(1000 / 16);
const UNITER_OVERLAP = 0.3;

function moveBox([left, top, right, bottom]: Box, deltas: Box, weights: number[]): Box {
  const [width, height] = [right - left, bottom - top];
  const [dx, dy, dw, dh] = deltas.map((delta, index) => delta / weights[index]);
  const grown = (side: number, delta: number): number => side * Math.exp(Math.min(delta, LARGEST_GROWTH));
  return boxAround(left + width * (0.5 + dx), top + height * (0.5 + dy), grown(width, dw), grown(height, dh));
}

/** In pixels of the input. `logits` and `deltas` go by row, column and anchor. */
export function proposalsOf(
  { map, logits, deltas }: Record<string, Tensor>,
  anchors: Float32Array,
  size: PhotoSize,
  { rpn, anchor_generator: { offset }, proposal_generator: { min_size: smallest } }: FasterRcnnSettings,
): Box[] {
  const [columns, anchorCount] = [map.dims[3], anchors.length / 4];
  const boxes = rowsByScore(logits.data)
    .slice(0, rpn.pre_nms_topk_test)
    .map((row) => {
      const cell = Math.floor(row / anchorCount);
      const shifts = [cell % columns, Math.floor(cell / columns)].map((place) => (place + offset) * CELL_SIZE);
      const anchor = boxAt(anchors, row % anchorCount).map((edge, side) => edge + shifts[side % 2]) as Box;
      return clipBox(moveBox(anchor, boxAt(deltas.data, row), rpn.bbox_reg_weights), size);
    })
    .filter(([left, top, right, bottom]) => right - left > smallest && bottom - top > smallest);
  const clash = (a: number, b: number): boolean => overlapOf(boxes[a], boxes[b]) > rpn.nms_thresh;
  return suppress([...boxes.keys()], clash, rpn.post_nms_topk_test).map((row) => boxes[row]);
}

export interface Choice {
  /** Of the proposals, the most confident first. */
  rows: number[];
  /** These two have an entry for every proposal. */
  boxes: Box[];
  conf: ArrayLike<number>;
}

/** The proposals as they are. Each counts with its best class among those in which no better proposal overlaps it. */
export function chooseLikeUniter(boxes: Box[], { values, columns }: ClassScores): Choice {
  const rivals = boxes.map((box, row) =>
    [...boxes.keys()].filter((other) => other !== row && overlapOf(box, boxes[other]) > UNITER_OVERLAP),
  );
  const conf = new Float32Array(boxes.length);
  for (let column = 0; column < columns - 1; column++) {
    const scores = conf.map((_, row) => values[row * columns + column]);
    const isSuppressed = new Uint8Array(boxes.length);
    for (const row of rowsByScore(scores)) {
      if (isSuppressed[row]) continue;
      conf[row] = Math.max(conf[row], scores[row]);
      for (const rival of rivals[row]) isSuppressed[rival] = 1;
    }
  }
  return { rows: rowsByScore(conf).slice(0, MOST_BOXES), boxes, conf };
}

/** Each proposal as its best class refines it. Where no threshold leaves enough boxes, the last one's are kept. */
export function chooseLikeLxmert(
  proposals: Box[],
  { classes, best }: ClassScores,
  deltas: Tensor,
  size: PhotoSize,
  settings: FasterRcnnSettings,
): Choice {
  const perRow = deltas.dims[1] / 4;
  const boxes = proposals.map((proposal, row) => {
    const own = boxAt(deltas.data, row * perRow + (perRow > 1 ? classes[row] : 0));
    return clipBox(moveBox(proposal, own, settings.roi_box_head.bbox_reg_weights), size);
  });
  let rows: number[] = [];
  for (const threshold of [settings.roi_heads.nms_thresh_test].flat()) {
    rows = suppress(rowsByScore(best), (a, b) => overlapOf(boxes[a], boxes[b]) > threshold, settings.max_detections);
    if (rows.length >= settings.min_detections) break;
  }
  return { rows, boxes, conf: best };
}
