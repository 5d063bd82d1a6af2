// Both models beside outputs of their own PyTorch code.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DEFAULT_DETECTOR } from '../../../core/compute/detectors/detector.ts';
import { detrInputSize, fasterRcnnInputSize } from '../../../core/compute/detectors/model-input.ts';
import { decodePixels } from '../../../core/formats/photos/pixels.ts';
import { realData } from '../../support/prerequisites.ts';
import { errorsOf, find, largestError, open, readReference, recordOf } from './detecting.ts';

async function* casesOf(context, model) {
  const [folder, photos] = [realData(context, 'detectors', model), realData(context, 'coco-val2017-tiny/images')];
  const names = readdirSync(folder).filter((name) => name.endsWith('.npz'));
  expect(names.length).toBeGreaterThan(2);
  for (const name of names) {
    const pixels = await decodePixels(readFileSync(join(photos, name.replace('.npz', '.jpg'))));
    yield [pixels, readReference(join(folder, name))];
  }
}

const expectFalling = (conf) => expect(conf.flat()).toEqual(conf.flat().sort((a, b) => b - a));

test('photos get the input sizes that the references give them', (context) => {
  for (const { image_hw, detr, frcnn } of JSON.parse(readFileSync(realData(context, 'detectors/sizes.json'), 'utf8'))) {
    const sizeOf = ([height, width]) => ({ width, height });
    expect(detrInputSize(sizeOf(image_hw), [800, 1333])).toEqual(sizeOf(detr));
    expect(fasterRcnnInputSize(sizeOf(image_hw), [800, 1333])).toEqual(sizeOf(frcnn));
  }
});

test("DETR's real weights give PyTorch's boxes, probabilities and features", async (context) => {
  realData(context, 'detectors/detr');
  const detector = await open(DEFAULT_DETECTOR);
  for await (const [pixels, theirs] of casesOf(context, 'detr')) {
    const ours = await recordOf(detector, pixels);
    const errors = errorsOf({
      boxes: [ours.norm_bb.map((box) => box.slice(0, 4)), theirs.boxes],
      probabilities: [ours.soft_labels, theirs.probs.map((row) => [row.at(-1), ...row.slice(0, -1)])],
      conf: [ours.conf, theirs.probs.map((row) => [Math.max(...row.slice(0, -1))])],
      features: [ours.features, theirs.features],
    });
    expect(errors.boxes).toBeLessThan(5e-4);
    expect(Math.max(errors.probabilities, errors.conf)).toBeLessThan(2e-3);
    expect(errors.features).toBeLessThan(5e-3);
    expectFalling(ours.conf);
  }
  const { classes } = await find(DEFAULT_DETECTOR);
  expect([classes.length, classes[1], classes[90]]).toEqual([91, 'person', 'toothbrush']);
});

test("the Faster R-CNN gives PyTorch's rows by UNITER's rule", async (context) => {
  const detector = await open(realData(context, 'detectors/frcnn-tiny'));
  for await (const [pixels, theirs] of casesOf(context, 'frcnn-tiny')) {
    const ours = await recordOf(detector, pixels);
    const errors = errorsOf({
      boxes: [ours.norm_bb, theirs.uniter_norm_bb],
      probabilities: [ours.soft_labels, theirs.uniter_soft_labels],
      conf: [ours.conf, theirs.uniter_conf],
      features: [ours.features, theirs.uniter_features],
    });
    expect(errors.boxes).toBeLessThan(0.1 / 1333);
    expect(Math.max(errors.probabilities, errors.conf, errors.features)).toBeLessThan(1e-3);
    expect(Object.keys(ours)).toEqual(['norm_bb', 'features', 'conf', 'soft_labels', 'boxes']);
    expectFalling(ours.conf);
    expect(largestError([...(await detector.describe(pixels, ours.boxes[0]))], ours.features[0])).toBeLessThan(1e-3);
  }
});

test("the Faster R-CNN gives PyTorch's rows by LXMERT's rule", async (context) => {
  const detector = await open(realData(context, 'detectors/frcnn-tiny'), { rule: 'lxmert' });
  for await (const [pixels, theirs] of casesOf(context, 'frcnn-tiny')) {
    const ours = await recordOf(detector, pixels);
    const errors = errorsOf({
      boxes: [ours.boxes, theirs.boxes],
      classes: [ours.objects_id, theirs.obj_ids],
      attributes: [ours.attrs_id, theirs.attr_ids],
      conf: [ours.conf, theirs.obj_probs],
      attributeConf: [ours.attrs_conf, theirs.attr_probs],
      features: [ours.features, theirs.roi_features],
    });
    expect(errors.boxes).toBeLessThan(0.1);
    expect([errors.classes, errors.attributes]).toEqual([0, 0]);
    expect(Math.max(errors.conf, errors.attributeConf, errors.features)).toBeLessThan(1e-3);
    expectFalling(ours.conf);
  }
});
