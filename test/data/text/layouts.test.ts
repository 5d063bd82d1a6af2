import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';
import { python } from '../../support/python.ts';
import { buildFrom } from '../../support/text-sources.ts';

const TOKENS = 'input_ids,img_fname';

test.for([
  [
    'cc3m-val/Validation_GCC-1.1.0-Validation.tsv',
    15833,
    `id,caption,toked_caption,${TOKENS}`,
    'gcc_val_000000000000.npz',
  ],
  ['flickr30k-captions/test_ann.jsonl', 5000, `id,caption,toked_caption,${TOKENS}`, 'flickr30k_001007129816.npz'],
  ['nlvr2/dev.json', 6982, `toked_question,${TOKENS},target`, 'nlvr2_dev-850-0-img0.npz,nlvr2_dev-850-0-img1.npz'],
  [
    'snli-ve/sample_pairs.jsonl',
    16,
    'image_id,toked_hypothesis,input_ids,target,img_fname',
    'flickr30k_002248275918.npz',
  ],
])('the real %s builds, and inspect counts its texts', async ([name, count, lastFields, image], context) => {
  const path = realData(context, name);
  const built = await buildFrom([], { files: [path] });
  expect([built.count, built.warnings, String(built.records[0].img_fname)]).toEqual([count, '', image]);
  expect(Object.keys(built.records[0]).join()).toMatch(new RegExp(`${lastFields}$`));
  expect(await runOperation('inspect', { path })).toMatchObject({ kind: 'annotations', count });
});

test("COCO's real objects are refused for holding no text", async (context) => {
  const files = [realData(context, 'coco-val2017-tiny/instances_val2017.json')];
  expect((await failureOf(buildFrom([], { files }))).message).toContain("objects' boxes, and holds no text");
});

test('NLVR2 labels become 1, 0 or nil, and both images list the statement', async () => {
  const rows = ['True', 'False', undefined, 'maybe'].map((label, n) => ({
    identifier: `dev-1-0-${n}`,
    sentence: 'A',
    label,
  }));
  const { records, skipped, path } = await buildFrom([rows.map((row) => JSON.stringify(row)).join('\n')], {
    skipBad: true,
  });
  expect([records.map(({ target }) => target), skipped[0].item]).toEqual([[1, 0, null], 'dev-1-0-3']);
  const ids = '["dev-1-0-0", "dev-1-0-1", "dev-1-0-2"]';
  expect(readFileSync(join(path, 'img2txts.json'), 'utf8')).toBe(
    `{"nlvr2_dev-1-0-img0.npz": ${ids}, "nlvr2_dev-1-0-img1.npz": ${ids}}`,
  );
});

test('SNLI-VE takes the old spelling, and its score is a float', async (context) => {
  const table = 'pairID,Flikr30kID,sentence2,gold_label\np,42.jpg,A dog,neutral\nq,42.jpg,A cat,-\n';
  const { path, skipped } = await buildFrom([table], { skipBad: true });
  expect(skipped[0].reason).toContain('"-" is not one of contradiction, entailment, neutral');
  const code = `
    import lmdb, lz4.frame, msgpack
    record = msgpack.loads(lz4.frame.decompress(lmdb.open(args, readonly=True, lock=False).begin().get(b"p")))
    result = [repr(record["target"]), record["img_fname"]]`;
  expect(python(context)(code, path)).toEqual(["{'labels': [2], 'scores': [1.0]}", 'flickr30k_000000000042.npz']);
});

describe('files that Python writes to their specification', () => {
  function written(context) {
    const folder = tempFolder();
    python(context)(
      `
      import gzip, os, pickle
      os.chdir(args)
      def dump(name, value): json.dump(value, open(name, "w"))
      def image(n, name, split, **more):
          sentences = [dict(tokens=["a"], raw=f"A dog {n}.", imgid=n, sentid=2 * n + k) for k in range(2)]
          return dict(filename=name, imgid=n, split=split, sentences=sentences, **more)
      splits = ["train", "restval", "test"]
      dump("coco", dict(images=[image(n, f"COCO_val2014_{n + 40:012}.jpg", s, cocoid=n + 40) for n, s in enumerate(splits)]))
      dump("flickr", dict(images=[image(0, "4683565867.jpg", "val")], dataset="flickr30k"))
      open("tokens", "w").write('10.jpg#0\\t" A dog on a tree .\\n10.jpg#1\\tA " red " cat , small .\\n')

      def ref(n, ann, image, split, texts):
          sentences = [dict(tokens=[], raw=text, sent_id=10 * n + k, sent=text) for k, text in enumerate(texts)]
          return dict(sent_ids=[s["sent_id"] for s in sentences], ann_id=ann, ref_id=n, image_id=image, split=split, sentences=sentences)
      refs = [ref(1, 71, 5, "val", ["red dog", ""]), ref(2, 72, 6, "testA", ["cat"]), ref(3, 99, 5, "val", ["bird"])]
      for protocol in (0, 2): pickle.dump(refs, open(f"refs{protocol}", "wb"), protocol)
      pickle.dump(refs, gzip.open("refs.gz", "wb"))
      boxes = [dict(segmentation=[[1]], area=6.0, iscrowd=0, image_id=image, bbox=[1.0, 2.5, 3, 2], category_id=1, id=n)
               for n, image in [(70, 5), (71, 5), (72, 6)]]
      images = [dict(id=n, file_name=f"{n}.jpg", height=4, width=8, license=1) for n in (5, 6)]
      dump("instances", dict(images=images, annotations=boxes, categories=[dict(id=1, name="dog")]))
      dump("order", dict(iid_to_ann_ids={5: [71, 70], 6: [72]}))`,
      folder,
    );
    return (...names) => names.map((name) => join(folder, name));
  }

  test("Karpathy's splits are chosen with --split, and Flickr's token file keeps its quotes", async (context) => {
    const files = written(context);
    const coco = await buildFrom([], { files: files('coco'), split: 'restval,test' });
    expect(coco.records.map(({ sentid }) => sentid)).toEqual([2, 3, 4, 5]);
    expect(coco.records[0]).toMatchObject({ image_id: 41, img_fname: 'coco_val2014_000000000041.npz' });
    expect(await runOperation('inspect', { path: files('coco')[0] })).toMatchObject({
      format: 'Karpathy splits',
      count: 6,
    });
    const flickr = await buildFrom([], { files: files('flickr') });
    expect([flickr.records[1].img_fname, flickr.warnings]).toEqual([
      'flickr30k_004683565867.npz',
      expect.stringContaining('--split'),
    ]);
    expect((await buildFrom([], { files: files('tokens') })).records).toMatchObject([
      { id: '10.jpg#0', caption: '" A dog on a tree .', img_fname: 'flickr30k_000000000010.npz' },
      { id: '10.jpg#1', caption: 'A " red " cat , small .' },
    ]);
  });

  test('RefCOCO gets its four side files, without the sentences that were skipped', async (context) => {
    const files = written(context);
    for (const [refs, boxOrder, ...more] of [
      ['refs0', [70, 71]],
      ['refs2', [71, 70], 'order'],
      ['refs.gz', [70, 71]],
    ]) {
      const built = await buildFrom([], { files: files('instances', refs, ...more), split: 'val', skipBad: true });
      const side = (name) => readFileSync(join(built.path, `${name}.json`), 'utf8');
      expect(built.records).toMatchObject([
        {
          sent_id: 10,
          ann_id: 71,
          image_id: 5,
          bbox: [1, 2.5, 3, 2],
          img_fname: 'visual_grounding_coco_gt_000000000005.npz',
        },
      ]);
      expect(built.skipped.map(({ item, code }) => `${item} ${code}`)).toEqual(['11 bad-value', '30 unknown-key']);
      expect(JSON.parse(side('refs'))).toMatchObject([{ ref_id: 1, sent_ids: [10], sentences: [{ sent_id: 10 }] }]);
      expect(JSON.parse(side('images'))).toEqual([
        { id: 5, file_name: '5.jpg', ann_ids: boxOrder, height: 4, width: 8 },
      ]);
      expect(side('annotations')).toContain(
        '{"id": 71, "area": 6.0, "bbox": [1.0, 2.5, 3, 2], "image_id": 5, "category_id": 1, "iscrowd": 0}]',
      );
      expect(side('categories')).toBe('[{"id": 1, "name": "dog"}]');
    }
    expect(await runOperation('inspect', { path: files('refs2')[0] })).toMatchObject({ task: 're', count: 4 });
    expect((await failureOf(buildFrom([], { files: files('refs2') }))).message).toContain('one instances.json');
  });
});
