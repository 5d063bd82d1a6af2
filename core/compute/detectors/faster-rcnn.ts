// The bottom-up Faster R-CNN of Anderson and others, on which UNITER and LXMERT were trained.
import { BoxwoodError } from '../../base/errors.ts';
import { batchesOf } from '../../base/threads/pool.ts';
import type { Pixels } from '../../formats/photos/pixels.ts';
import { openSession, type SessionSettings, type Tensor } from '../onnx/session.ts';
import { Weights } from '../onnx/weights.ts';
import { chooseLikeLxmert, chooseLikeUniter, proposalsOf } from './choose-boxes.ts';
import { arrayOfBoxes, ClassScores, pickIds, pickRows, pickScores, scaleBox } from './boxes.ts';
import type { Box, Detection, Detector, DetectorSpec } from './detector.ts';
import { CELL_SIZE, fasterRcnnGraphs } from './faster-rcnn-graphs.ts';
import { fasterRcnnInput, type ModelInput } from './model-input.ts';
import { readFasterRcnnSettings } from './settings.ts';

/** A few boxes at a time stay in a CPU's cache. All at once take gigabytes, and half as long again. */
const BOXES_AT_ONCE = { cpu: 8, gpu: 100 };

export async function openFasterRcnn({ facts, files }: DetectorSpec, session: SessionSettings): Promise<Detector> {
  const settings = readFasterRcnnSettings(files.config ?? '');
  const inputSize = facts.inputSize ?? [settings.input.min_size_test, settings.input.max_size_test];
  const { anchors, ...graphs } = fasterRcnnGraphs(new Weights(files.weights), settings);
  const backbone = await openSession(graphs.backbone, session);
  const regions = await openSession(graphs.regions, session);
  const heads = await openSession(graphs.heads, session);

  function inputOf(photo: Pixels): ModelInput {
    const input = fasterRcnnInput(photo, settings, inputSize);
    if (Math.min(input.width, input.height) >= CELL_SIZE) return input;
    throw new BoxwoodError('bad-value', `the photo is too narrow for this detector: ${photo.width} by ${photo.height}`);
  }

  async function featuresOf(map: Tensor, boxes: Box[], throwIfStopped?: () => void): Promise<Tensor> {
    const parts: Float32Array[] = [];
    for (const some of batchesOf(boxes, BOXES_AT_ONCE[session.provider === 'cpu' ? 'cpu' : 'gpu'])) {
      throwIfStopped?.();
      const data = Float32Array.from(some.flatMap((box) => [0, ...box]));
      parts.push((await regions.run({ map, boxes: { data, dims: [some.length, 5] } })).features.data);
    }
    const data = new Float32Array(parts.reduce((sum, { length }) => sum + length, 0));
    parts.forEach((part, index) => data.set(part, index * parts[0].length));
    return { data, dims: [boxes.length, data.length / boxes.length] };
  }

  async function detect(photo: Pixels, throwIfStopped?: () => void): Promise<Detection> {
    const pixels = inputOf(photo);
    const seen = await backbone.run({ pixels });
    const proposals = proposalsOf(seen, anchors, pixels, settings);
    if (proposals.length === 0) throw new BoxwoodError('bad-value', 'the detector finds no box in the photo');
    const features = await featuresOf(seen.map, proposals, throwIfStopped);
    const { probabilities, deltas, attributes } = await heads.run({ features });
    const scores = new ClassScores(probabilities.data, probabilities.dims[1]);
    const isLxmert = facts.rule === 'lxmert';
    const { rows, boxes, conf } = isLxmert
      ? chooseLikeLxmert(proposals, scores, deltas, pixels, settings)
      : chooseLikeUniter(proposals, scores);
    const labels: Detection['labels'] = { soft_labels: scores.softLabels(rows) };
    if (isLxmert) labels.objects_id = pickIds(scores.classes, rows);
    if (isLxmert && attributes) {
      const { classes, best } = new ClassScores(attributes.data, attributes.dims[1], false);
      Object.assign(labels, { attrs_id: pickIds(classes, rows), attrs_conf: pickScores(best, rows) });
    }
    return {
      boxes: arrayOfBoxes(rows.map((row) => scaleBox(boxes[row], pixels, photo))),
      size: { width: photo.width, height: photo.height },
      features: pickRows(features.data, features.dims[1], rows),
      conf: pickScores(conf, rows),
      labels,
    };
  }

  return {
    detect,
    async describe(photo, box) {
      const pixels = inputOf(photo);
      return (await featuresOf((await backbone.run({ pixels })).map, [scaleBox(box, photo, pixels)])).data;
    },
    close: () => Promise.all([backbone, regions, heads].map((each) => each.close())),
  };
}
