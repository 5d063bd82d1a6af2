import { mkdirSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { ImageDb } from '../../../core/data/images/image-db.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { featureArrays, floats, makeImageDb, writeFeatureFolder, writeNpz } from '../../support/features.ts';
import { snapshot, tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';
import { python } from '../../support/python.ts';

const NBB = 'nbb_th0.2_max100_min10.json';
const BARE_IDS = ['butd-tsv', 'oscar', 'oscar-json', 'ban-fixed', 'ban-adaptive'];

async function build(sources, options = {}) {
  const warnings = [];
  const context = { ...silentContext(), warn: (message) => warnings.push(message) };
  const input = { sources: [sources].flat(), out: tempFolder(), threads: 1, ...options };
  return { ...(await runOperation('images build', input, context)), warnings };
}

function writeLayout(context, layout) {
  const folder = join(tempFolder(), layout);
  python(context)('from feature_layouts import *\nwrite_layout(*args)', [folder, layout]);
  return folder;
}

test(
  'every layout gives what NumPy computes, loose and in archives, and is described',
  { timeout: 60_000 },
  async (context) => {
    const [folder, temporary, run] = [tempFolder(), tempFolder(), python(context)];
    const layouts = run(
      `
    import gzip, shutil
    from feature_layouts import *
    result = {}
    for layout in LAYOUTS:
        path = f"{args}/{layout}"
        result[layout] = write_layout(path, layout)
        for packing in ["zip", "gztar"]:
            shutil.make_archive(path, packing, args, layout)
        shutil.copytree(path, f"{path}-gz")
        for name in os.listdir(path):
            if name.endswith((".npz", ".npy", ".hdf5", "val.tsv", ".0", "feature.tsv")):
                with open(f"{path}/{name}", "rb") as plain, gzip.open(f"{path}-gz/{name}.gz", "wb", 1) as packed:
                    packed.write(plain.read())
                os.remove(f"{path}-gz/{name}")
    `,
      folder,
    );
    const outs = tempFolder();
    vi.stubEnv('TMPDIR', temporary);
    onTestFinished(() => void vi.unstubAllEnvs());
    const built = [];
    for (const [layout, facts] of Object.entries(layouts)) {
      const prefix = BARE_IDS.includes(layout) ? 'coco_val2014' : undefined;
      const annotations = layout === 'meshed' ? [join(folder, layout, 'captions.json')] : undefined;
      for (const packing of ['', '.zip', '.tar.gz', '-gz']) {
        const [source, out] = [join(folder, layout + packing), join(outs, layout + packing)];
        const input = {
          sources: [source],
          out,
          prefix,
          annotations,
          keepAll: !facts.hasConfidences,
          threads: ['mmf-npy.tar.gz', 'ban-adaptive.zip'].includes(layout + packing) ? 2 : 1,
        };
        built.push([(await runOperation('images build', input)).path, layout]);
        expect(await runOperation('inspect', { path: source }), source).toMatchObject({
          kind: 'features',
          dim: 32,
          ...facts,
        });
      }
      const key = prefix || annotations ? '893' : 'coco_val2014_000000000893.npz';
      expect((await runOperation('inspect', { path: join(folder, layout), key })).record.features.shape[1]).toBe(32);
    }
    expect(readdirSync(temporary)).toEqual([]);
    expect(built).toHaveLength(52);
    expect(
      run('from feature_layouts import *\nresult = [build for build in args if wrong_keys(*build)]', built),
    ).toEqual([]);
  },
);

test("the real LXMERT TSV gives the records of UNITER's converter, and its photos are found", async (context) => {
  const source = realData(context, 'lxmert-tsv-coco10');
  const { path } = await build(source);
  const comparison = python(context)(
    `
    from uniter_images import *
    ours, theirs = (read_records(path) for path in args)
    result = [[all(np.array_equal(record[name], theirs[key][name]) for name in ["features", "conf"]),
               float(np.abs(record["norm_bb"].astype("f4") - theirs[key]["norm_bb"]).max()) <= 2 ** -10]
              for key, record in ours.items()]
    `,
    [path, realData(context, 'reference-imgdb/img_db/coco_train2014/feat_th0.2_max100_min10')],
  );
  expect(comparison).toEqual(Array(10).fill([true, true]));
  using db = new ImageDb(path);
  expect(db.photos).toBe(join(source, 'images'));
});

test('the other real folders build, or are refused with the true reason', async (context) => {
  const reasonFor = async (name) => (await failureOf(build(realData(context, name)))).message;
  expect(await reasonFor('rosita-coco8')).toContain('no confidences, which a threshold needs; --num-bb 36');
  expect(await reasonFor('pythia-npy')).toContain('a bare matrix with no boxes');
  expect(await reasonFor('sgb-mini-tsv')).toContain('no box has a "feature"');
  expect(await build(realData(context, 'rosita-coco8'), { numBb: 36 })).toMatchObject({
    count: 8,
    dim: 2048,
    warnings: [],
  });
  expect((await build(realData(context, 'reference-imgdb'))).count).toBe(11);
});

test('what a layout needs beside it is named when it is missing', async (context) => {
  const [ban, meshed, mmf] = ['ban-fixed', 'meshed', 'mmf-npy'].map((layout) => writeLayout(context, layout));
  rmSync(join(ban, 'val_imgid2idx.pkl'));
  expect((await failureOf(build(ban, { numBb: 9 }))).message).toContain('val_imgid2idx.pkl must be beside it');
  expect((await failureOf(build(meshed))).message).toContain('--annotations FILE supplies sizes');
  for (const name of ['900.npy', '893_info.npy']) rmSync(join(mmf, `COCO_val2014_000000000${name}`));
  expect((await build(mmf, { skipBad: true })).skipped.map(({ reason }) => reason)).toEqual([
    expect.stringContaining('893.npy: this is a bare matrix'),
    expect.stringContaining('900.npy, are missing'),
  ]);
});

test('a damaged archive is an error, and no member lands outside the temporary folder', async (context) => {
  const [folder, temporary] = [writeLayout(context, 'ban-fixed'), tempFolder()];
  python(context)(
    `
    import tarfile
    with tarfile.open(f"{args}.tar", "w") as tar:
        for name in ["val.hdf5", "val_imgid2idx.pkl"]:
            tar.add(f"{args}/{name}", f"../{name}")
    `,
    folder,
  );
  const out = tempFolder();
  vi.stubEnv('TMPDIR', temporary);
  onTestFinished(() => void vi.unstubAllEnvs());
  const input = { sources: [`${folder}.tar`], out, numBb: 9, force: true };
  expect((await runOperation('images build', input)).count).toBe(30);
  truncateSync(`${folder}.tar`, 20_000);
  expect((await failureOf(runOperation('images build', input))).message).toContain('truncated or damaged');
  expect(readdirSync(temporary)).toEqual([]);
});

test('folders are searched below, and a DB or archive beside the features is not read twice', async () => {
  const folder = tempFolder();
  await makeImageDb(folder);
  writeFeatureFolder(join(folder, 'more/val'), { prefix: 'coco_val2014', count: 2 });
  writeNpz(join(folder, 'download.zip'), { other: floats([1], [1]) });
  expect((await build(folder)).count).toBe(7);
  mkdirSync(join(folder, 'notes'));
  writeFileSync(join(folder, 'notes/a.tsv'), 'a\t1\t2\t3\t4\n');
  expect((await failureOf(build(join(folder, 'notes')))).message).toContain(
    'no region features in this folder; it holds a.tsv',
  );
});

test('NLVR2 names get their keys, and boxes outside the frame are reported', async () => {
  const arrays = {
    x: floats([1, 2], [1, 2]),
    bbox: floats([1, 4], [0, 0, 90, 50]),
    image_w: floats([], [60]),
    image_h: floats([], [90]),
  };
  const { path, warnings } = await build(writeNpz(join(tempFolder(), 'dev-850-0-img1.png.npz'), arrays), {
    keepAll: true,
  });
  using db = new ImageDb(path);
  expect([db.keys(), warnings]).toEqual([
    ['nlvr2_dev-850-0-img1.npz'],
    [expect.stringContaining('outside the frame in 1 image')],
  ]);
});

test('an image DB is recompressed in its own folder with the counts that float32 gave', async () => {
  const source = writeNpz(join(tempFolder(), 'a.npz'), {
    ...featureArrays({ rows: 12 }),
    conf: floats([12], Array(12).fill(0.20001)),
  });
  const { root } = await build(source);
  const { boxes, warnings } = await build(root, { out: root, compress: true });
  expect([boxes.max, warnings, readFileSync(join(root, NBB), 'utf8')]).toEqual([12, [], '{"a.npz": 12}']);
});

test('an image DB gives a stricter threshold as its features do, and warns of a looser one', async () => {
  const folder = tempFolder();
  const { root } = await makeImageDb(folder);
  const stricter = { confTh: 0.872, minBb: 2 };
  const [derived, direct] = [await build(root, { ...stricter, out: root }), await build(join(folder, 'npz'), stricter)];
  expect([snapshot(derived.path)['data.mdb'], derived.warnings]).toEqual([snapshot(direct.path)['data.mdb'], []]);
  expect((await build(root, { confTh: 0.1 })).warnings).toEqual([
    expect.stringContaining('feat_th0.2_max100_min10 was cut'),
  ]);
  expect((await failureOf(build(direct.root, { ...stricter, out: direct.root, force: true }))).message).toContain(
    'would destroy the input',
  );
});
