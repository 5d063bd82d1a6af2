import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { decodePixels } from '../../../core/formats/photos/pixels.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { jpegOf } from '../../support/photos.ts';
import { python } from '../../support/python.ts';
import {
  TINY_CLASSES,
  writeQuarterDetector,
  writeTinyDetr,
  writeTinyFasterRcnn,
} from '../../support/tiny-detectors.ts';
import { find, largestError, open, recordOf } from './detecting.ts';

const photo = await decodePixels(await jpegOf(1));
const blank = (width, height) => ({ width, height, rgb: new Uint8Array(width * height * 3).fill(200) });
const failsWith = async (work, code, ...words) => {
  const error = await failureOf(work);
  expect([error.code, error.message]).toEqual([code, error.message]);
  for (const word of words) expect(error.message).toContain(word);
};

describe.each([
  {
    write: writeTinyDetr,
    width: 32,
    tensor: 'model.decoder.layers.0.fc2.weight',
    extra: 'model.encoder.layers.1.fc1.weight',
  },
  {
    write: writeTinyFasterRcnn,
    width: 24,
    tensor: 'backbone.res3.2.conv3.weight',
    extra: 'backbone.res4.6.conv1.weight',
  },
])('$write.name', ({ write, width, tensor, extra }) => {
  test('takes its widths and names from its files, and gives the same on any number of threads', async () => {
    const model = write(tempFolder());
    const detector = await open(model, {}, 1);
    const record = await recordOf(detector, photo);
    expect([record.features[0].length, record.soft_labels[0].length]).toEqual([width, 4]);
    expect((await find(model)).classes).toEqual(TINY_CLASSES);
    expect(record.norm_bb.flat().every((value) => value >= 0 && value < 1.0001)).toBe(true);
    expect(await recordOf(await open(model, {}, 3), photo)).toEqual(record);
    expect(largestError([...(await detector.describe(photo, record.boxes[2]))], record.features[2])).toBeLessThan(1e-4);
  });

  test('obeys the input size', async () => {
    const model = write(tempFolder());
    const [usual, same, other] = await Promise.all(
      [undefined, [96, 160], [64, 160]].map(async (inputSize) => recordOf(await open(model, { inputSize }), photo)),
    );
    expect(same).toEqual(usual);
    expect(other).not.toEqual(usual);
  });

  test('names a tensor that is missing, misshapen, not finite or left over', async () => {
    const opened = (change) => () => open(write(tempFolder(), { change }));
    await failsWith(
      opened((all) => all.delete(tensor)),
      'missing-field',
      'model.safetensors',
      tensor,
    );
    await failsWith(
      opened((all) => all.add(tensor, [5, 7], 1)),
      'shape-mismatch',
      tensor,
      '[5, 7]',
    );
    await failsWith(
      opened((all) => (all.get(tensor).values[3] = NaN)),
      'non-finite',
      tensor,
    );
    await failsWith(
      opened((all) => all.add(extra, [2], 1)),
      'unsupported-format',
      extra,
    );
  });

  test('names weights that are absent, cut short or a pointer to them', async () => {
    const model = write(tempFolder());
    const path = join(model, 'model.safetensors');
    writeFileSync(path, readFileSync(path).subarray(0, -40));
    await failsWith(() => open(model), 'truncated', path);
    writeFileSync(path, `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 5\n`);
    await failsWith(() => open(model), 'unknown-format', path, 'LFS');
    rmSync(path);
    await failsWith(() => open(model), 'not-found', 'pytorch_model.bin');
  });

  test('is told from its twin by one weight, and known in another folder', async () => {
    const change = (all) => (all.get(tensor).values[0] += 0.01);
    const [first, copy, twin] = await Promise.all([{}, {}, { change }].map((how) => find(write(tempFolder(), how))));
    expect(copy.facts.weights).toBe(first.facts.weights);
    expect(twin.facts.weights).not.toBe(first.facts.weights);
  });
});

test("a torch file, in either of torch's containers and in doubles, serves as safetensors does", async (context) => {
  const model = writeTinyFasterRcnn(tempFolder());
  const expected = await recordOf(await open(model), photo);
  const stored = join(tempFolder(), 'weights');
  writeFileSync(stored, readFileSync(join(model, 'model.safetensors')));
  rmSync(join(model, 'model.safetensors'));
  const save = (how) =>
    python(context, 'torch')(
      `
      import collections, torch
      data = open(args["stored"], "rb").read()
      start = 8 + int.from_bytes(data[:8], "little")
      state = collections.OrderedDict()
      for name, entry in json.loads(data[8:start]).items():
          first, last = entry["data_offsets"]
          tensor = torch.frombuffer(bytearray(data[start + first:start + last]), dtype=torch.float32).reshape(entry["shape"])
          state[name] = tensor.double() if args["how"] == "double" else tensor
      state["backbone.stem.conv1.norm.num_batches_tracked"] = torch.tensor(3)
      state._metadata = collections.OrderedDict({"": {"version": 1}})
      if args["how"] == "code":
          class Trap:
              def __reduce__(self):
                  return open, (args["out"] + ".ran", "w")
          state["trap"] = Trap()
      torch.save(state, args["out"], _use_new_zipfile_serialization=args["how"] != "legacy")`,
      { stored, how, out: join(model, 'pytorch_model.bin') },
    );
  for (const how of ['zip', 'legacy', 'double']) {
    save(how);
    expect(await recordOf(await open(model), photo)).toEqual(expected);
  }
  save('code');
  expect((await failureOf(open(model))).message).toMatch(/pytorch_model\.bin.*open/);
  expect(existsSync(join(model, 'pytorch_model.bin.ran'))).toBe(false);
});

test('a photo of any shape works, or is named', async () => {
  const [detr, fasterRcnn] = [await open(writeTinyDetr(tempFolder())), await open(writeTinyFasterRcnn(tempFolder()))];
  for (const size of [
    [1, 1],
    [5000, 1],
    [2, 900],
  ])
    expect((await recordOf(detr, blank(...size))).conf).toHaveLength(12);
  expect((await recordOf(fasterRcnn, blank(1, 1))).conf.length).toBeGreaterThan(0);
  await failsWith(fasterRcnn.detect(blank(5000, 1)), 'bad-value', '5000 by 1');
});

test('a Faster R-CNN can be stopped between its boxes', async () => {
  let calls = 0;
  const throwIfStopped = () => {
    if (++calls === 2) throw new Error('stopped');
  };
  await expect((await open(writeTinyFasterRcnn(tempFolder()))).detect(photo, throwIfStopped)).rejects.toThrow(
    'stopped',
  );
});

test("LXMERT's rule tries each threshold until enough boxes are left", async () => {
  const countWith = async (thresholds, least) => {
    const edit = (text) =>
      text
        .replace('[0.5, 0.6, 0.7]', thresholds)
        .replace('min_detections: 5', `min_detections: ${least}`)
        .replace('max_detections: 5', 'max_detections: 20');
    return (await recordOf(await open(writeTinyFasterRcnn(tempFolder(), { edit }), { rule: 'lxmert' }), photo)).conf
      .length;
  };
  const [strict, loose] = [await countWith('0.01', 1), await countWith('0.9', 1)];
  expect(strict).toBeLessThan(loose);
  expect(await countWith('[0.01, 0.9]', strict)).toBe(strict);
  expect(await countWith('[0.01, 0.9]', strict + 1)).toBe(loose);
  expect(await countWith('[0.01]', 20)).toBe(strict);
});

test('what is no detector, or does not fit one, is refused', async () => {
  const detr = (config) => writeTinyDetr(tempFolder(), { config });
  await failsWith(find(tempFolder()), 'unsupported-format', 'neither a config.json');
  await failsWith(find(detr({ model_type: 'bert' })), 'unsupported-format', 'no detector', '"bert"');
  await failsWith(
    find(detr({ position_embedding_type: 'learned' })),
    'bad-value',
    'config.json',
    'position_embedding_type',
  );
  await failsWith(find(detr({ backbone: 'resnetblur50' })), 'bad-value', 'plain ResNet');
  await failsWith(find(detr({ backbone_config: { hidden_act: 'gelu' } })), 'bad-value', 'backbone_config.hidden_act');
  await failsWith(open(detr({ encoder_attention_heads: 3 })), 'shape-mismatch', 'heads');
  await failsWith(find(detr(), { rule: 'uniter' }), 'usage', '--rule');
  await failsWith(find(join(detr(), 'model.safetensors')), 'unknown-format', 'model.safetensors');
  const edited = (from, to) => writeTinyFasterRcnn(tempFolder(), { edit: (text) => text.replace(from, to) });
  await failsWith(find(edited('nms_thresh: 0.7, ', '')), 'bad-value', 'config.yaml', 'rpn.nms_thresh');
  await failsWith(open(edited('depth: 50', 'depth: 101')), 'missing-field', 'backbone.res4.6');
  await failsWith(find(edited('num_classes: 3', 'num_classes: 2')), 'shape-mismatch', 'objects_vocab.txt', '3 names');
});

describe('an exported detector', () => {
  const exported = (options) => writeQuarterDetector(join(tempFolder(), 'model.onnx'), options);
  // White, red, green and blue quarters.
  const quarters = blank(128, 64);
  quarters.rgb.forEach((_, at) => {
    const quarter = (Math.floor(at / 3) % 128 >= 64 ? 1 : 0) + (at / 3 >= 128 * 32 ? 2 : 0);
    quarters.rgb[at] = quarter === 0 ? 255 : quarter === (at % 3) + 1 ? 60 * quarter : 0;
  });

  test.each([{}, { outputs: { boxes: 'normalized_boxes' }, corners: 0.5 }])(
    'gives its boxes in the photo, best first: %j',
    async (how) => {
      const record = await recordOf(await open(exported(how)), quarters);
      expect(record.boxes).toEqual([
        [0, 0, 64, 32],
        [64, 32, 128, 64],
        [0, 32, 64, 64],
        [64, 0, 128, 32],
      ]);
      expect(record.objects_id.slice(1).flat()).toEqual([2, 1, 0]);
      expect(largestError(record.features[1], [0, 0, 180 / 255])).toBeLessThan(0.02);
    },
  );

  test('is fed as the preprocessor_config.json beside it says', async () => {
    const path = exported({ scoreScale: 0.1 });
    const settings = { image_mean: [-1, -2, -3], image_std: [1, 1, 2], size: { height: 32, width: 32 } };
    writeFileSync(join(path, '../preprocessor_config.json'), JSON.stringify(settings));
    const { features } = await recordOf(await open(path), blank(10, 10));
    expect(largestError(features[0], [1 + 200 / 255, 2 + 200 / 255, (3 + 200 / 255) / 2])).toBeLessThan(1e-5);
  });

  test('is refused where its outputs would have to be guessed at', async () => {
    const detect = async (how) => (await open(exported(how))).detect(quarters);
    await failsWith(detect({ outputs: { features: null } }), 'unsupported-format', 'no detector', 'not features');
    await failsWith(
      detect({ outputs: { features: 'scores', scores: 'features' } }),
      'unsupported-format',
      '"scores" are [4, 3]',
    );
    await failsWith(detect({ scoreScale: 7 }), 'unsupported-format', 'probabilities');
    await failsWith(detect({ corners: 0.5 }), 'unsupported-format', 'normalized_boxes');
    await failsWith(detect({ outputs: { boxes: 'normalized_boxes' } }), 'unsupported-format', 'shares');
    await failsWith(open(exported(), { inputSize: [64, 64] }), 'usage', '32 by 32');
    const cut = exported();
    writeFileSync(cut, readFileSync(cut).subarray(0, 100));
    await failsWith(open(cut), 'unsupported-format', cut, 'cannot be loaded');
  });
});
