// The Python loader, against `boxwood batch`. Starting torch takes seconds, so each test asks much of one process.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { GATHER_NAMES } from '../../../core/data/plans/gather-index.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { packageRoot } from '../../../core/setup/places.js';
import { LAYOUTS } from '../../../core/storage/layouts.ts';
import { editText, writePairsDb } from '../../support/damage.ts';
import { featureArrays, floats, makeImageDb, writeNpz } from '../../support/features.ts';
import { tempFolder } from '../../support/files.ts';
import { makeTextDb, writeJson } from '../../support/texts.ts';
import { epochsIn, jsonAt, planOf, pythonWithLoader, saveBatches } from './support.ts';

const NBB_FILE = 'nbb_th0.2_max100_min10.json';
const textsOn = async (images, build) => (await makeTextDb(tempFolder(), { images }, build)).path;
const imagesWith = (build, features) => makeImageDb(tempFolder(), { count: 11, ...features }, build);

test('every batch equals that of `boxwood batch`, for every kind of DB and plan', async (context) => {
  const run = pythonWithLoader(context);
  const { path: plain, keys } = await imagesWith();
  const [packed, all, allPacked, short, few, tiny] = [
    await imagesWith({ compress: true }),
    await imagesWith({ keepAll: true }),
    await imagesWith({ keepAll: true, compress: true }),
    await imagesWith({ numBb: 30 }),
    await imagesWith({ numBb: 3 }, { count: 2 }),
    await imagesWith({ confTh: 0.00001, minBb: 1 }),
  ].map(({ path }) => path);
  // In float16 this confidence equals the threshold 0.3, and so does not count.
  const edge = tempFolder();
  const conf = floats([3, 1], [0.9, 0.300048828125, 0.1]);
  writeNpz(join(edge, keys[0]), { ...featureArrays({ rows: 3 }), conf });
  const onEdge = (await runOperation('images build', { sources: [edge], keepAll: true, out: tempFolder() })).path;
  // An nbb file beside `all` is trusted.
  const counted = await imagesWith({ keepAll: true });
  writeJson(join(counted.root, NBB_FILE), Object.fromEntries(keys.map((key, place) => [key, 1 + place])));

  const [captions, questions] = [await textsOn(6), await textsOn(1)];
  await editText(questions, '1', { target: { labels: [4, 1], scores: [0.3, 1] } });
  await editText(questions, '2', { target: { labels: [], scores: [] }, img_fname: null });
  const pairs = await writePairsDb(tempFolder(), [keys.slice(0, 2), keys.slice(3, 5), [keys[10], keys[2]]]);
  const cases = [
    ...GATHER_NAMES.flatMap((gather) => [
      [captions, { images: [plain] }, { gather }],
      [pairs, { images: [plain] }, { gather, targets: 'class' }],
      [pairs, { images: [packed], pairs: 'triplet' }, { gather, targets: 'number' }],
    ]),
    ...[packed, all, short, tiny].map((db) => [captions, { images: [db] }]),
    [captions, { images: [all], confTh: 0.2, minBb: 2, maxBb: 12 }],
    [captions, { images: [allPacked], confTh: 0.86, minBb: 2 }],
    [captions, { images: [allPacked], numBb: 7, epochs: 2 }],
    [captions, { images: [counted.path], confTh: 0.2 }],
    [questions, { images: [onEdge], confTh: 0.3, minBb: 1 }],
    [questions, { images: [plain] }, { targets: 'answers', numAnswers: 5 }],
    [[captions, await textsOn(4), pairs], { images: [few, packed, plain] }],
    [pairs, { numBb: 4 }],
    [captions, { numBb: 4 }, { images: [all] }],
  ];
  const prepared = [];
  for (const [text, planning, { numAnswers, ...options } = {}] of cases) {
    const plan = await planOf(text, { maxTokens: 160, ...planning });
    const files = await saveBatches(plan, { ...options, numAnswers });
    prepared.push({ plan, files, options: { ...options, num_answers: numAnswers } });
  }
  const trimmed = tempFolder();
  writeFileSync(join(trimmed, 'unwanted.txt'), keys[1]);
  const paths = [captions, plain, prepared[0].plan];
  await runOperation('export', { paths, exclude: [join(trimmed, 'unwanted.txt')], out: join(trimmed, 'less.tar') });
  execFileSync('tar', ['xf', 'less.tar'], { cwd: trimmed });
  for (const folder of [join(trimmed, 'less'), ...['v1', 'v2'].map((set) => join(packageRoot, 'fixtures/data', set))]) {
    const plan = join(folder, 'plan.json');
    prepared.push({ plan, files: await saveBatches(plan), options: {} });
  }
  const warned = run(
    `
    with warnings.catch_warnings(record=True) as caught:
        for case in args:
            loader = make_loader(case["plan"], **case["options"])
            for epoch, files in zip(loader.plan.epochs, case["files"], strict=True):
                loader.set_epoch(epoch)
                assert len(loader) == len(files) > 0
                for batch, file in zip(loader, files, strict=True):
                    assert_batch(batch, file)
    result = [str(warning.message) for warning in caught]`,
    prepared,
  );
  expect(warned).toEqual([expect.stringContaining('names no image DB')]);
});

test.for([
  ['1', 'loader-lmdb1'],
  ['2', 'loader-lmdb2'],
  ['3', 'loader'],
])('with py-lmdb %s, forked and spawned workers share an image DB that the parent has read', async (row, context) => {
  const run = pythonWithLoader(context, row[1]);
  const { path: images } = await imagesWith();
  const plans = [await planOf(await textsOn(6, { images })), await planOf(await textsOn(4, { images }))];
  const files = [(await saveBatches(plans[0]))[0], (await saveBatches(plans[1]))[0]];
  const version = run(
    `
    for method, workers in ("fork", 2), ("spawn", 1):
        train = make_loader(args["plans"][0], num_workers=workers, multiprocessing_context=method, persistent_workers=True)
        validation = make_loader(args["plans"][1], num_workers=1, multiprocessing_context="fork")
        for _ in range(2):
            for loader, files in zip((train, validation), args["files"]):
                first = train.dataset[0], validation.dataset[0]
                for batch, file in zip(loader, files, strict=True):
                    assert_batch(batch, file)
                    assert loader.dataset[0].id == "1"
    result = lmdb.__version__`,
    { plans, files },
  );
  expect(version.split('.')[0]).toBe(row[0]);
});

test('a run resumes after the batches that it consumed, with its own loader and with torchdata', async (context) => {
  const run = pythonWithLoader(context);
  const text = await textsOn(11, { images: (await imagesWith()).path });
  const options = { world: 2, maxTokens: 60, epochs: 2 };
  const [plan, longer, other] = [
    await planOf(text, options),
    await planOf(text, { ...options, epochs: 3 }),
    await planOf(text, { ...options, seed: 1 }),
  ];
  const result = run(
    `
    from torchdata.stateful_dataloader import StatefulDataLoader
    ranks = dict(rank=1, world=2)

    def own(plan=args["plan"], **options):
        loader = make_loader(plan, ids=True, **ranks, **options)
        return loader, loader

    def stateful(kind=StatefulDataLoader, **options):
        dataset = PlanDataset(args["plan"])
        sampler = PlanSampler(args["plan"], dataset, **ranks)
        return kind(dataset, batch_sampler=sampler, collate_fn=partial(collate, ids=True), **options), sampler

    def ids(loader, sampler, epoch):
        sampler.set_epoch(epoch)
        return [batch["ids"] for batch in loader]

    def resumed(make, state, *epochs, **options):
        loader, sampler = make(**options)
        loader.load_state_dict(state)
        return [ids(loader, sampler, epoch) for epoch in epochs]

    result = {}
    whole = result["whole"] = [ids(*own(), epoch) for epoch in (0, 1)]
    for make in own, stateful:
        for workers in 0, 2:
            loader, sampler = make(num_workers=workers)
            ids(loader, sampler, 0)
            between = loader.state_dict()
            assert resumed(make, between, 1, num_workers=workers) == [whole[1]]
            sampler.set_epoch(1)
            states = [loader.state_dict() for _ in loader]
            for done in 1, len(states) - 1, len(states):
                rest = resumed(make, states[done - 1], 1, 1, 0, num_workers=workers)
                assert rest == [whole[1][done:], whole[1], whole[0]], (make, workers, done)
    result["other epoch"] = refusal(lambda: resumed(stateful, states[0], 0, num_workers=2))

    loader, sampler = stateful(DataLoader, num_workers=1)
    next(iter(loader))
    result["prefetched"] = refusal(sampler.state_dict)
    state = sampler.state_dict(consumed=1)
    assert resumed(own, state, 0, plan=args["longer"]) == [whole[0][1:]]
    assert ids(*own(repeat=True), 5) == whole[1]
    result["other plan"] = refusal(lambda: resumed(own, state, plan=args["other"]))
    result["unplanned"] = refusal(lambda: sampler.set_epoch(2))
    result["alone"] = refusal(lambda: make_loader(args["plan"]))
    os.environ.update(RANK="1", WORLD_SIZE="3")
    result["three"] = refusal(lambda: make_loader(args["plan"]))`,
    { plan, longer, other },
  );
  expect(result).toEqual({
    whole: epochsIn(plan).map(({ batches }) => batches.filter((_, number) => number % 2 === 1)),
    'other epoch': expect.stringContaining('the state is from epoch 1, but set_epoch chose 0'),
    prefetched: expect.stringContaining('cannot know how many batches were consumed'),
    'other plan': expect.stringContaining('the state is of another plan'),
    unplanned: expect.stringContaining('epoch 2 is not planned, only 0 to 1'),
    alone: expect.stringContaining('the plan is for --world 2, but the world size is 1'),
    three: expect.stringContaining('the world size is 3'),
  });
});

test("the sampler finds a plan's texts in datasets like UNITER's, or says why it cannot", async (context) => {
  const run = pythonWithLoader(context);
  const { path: images, root } = await imagesWith();
  const texts = [await textsOn(11), await textsOn(5)];
  const options = { images: [images], world: 2, epochs: 2, maxTxtLen: 8, planner: 'tight', multiple: 1 };
  const [plan, safe] = [await planOf(texts, options), await planOf(texts, { ...options, worstCase: true })];
  const result = run(
    `
    from uniter_stand_in import Texts, hvd
    hvd.size = lambda: 2

    def chain(texts=args["texts"], **options):
        return ConcatDataset([Texts(folder, args["nbb"], **options) for folder in texts])

    def sampler(dataset, plan=args["plan"]):
        return PlanSampler(plan, dataset, rank=hvd.rank(), world=hvd.size())

    def warnings_of(plan):
        with warnings.catch_warnings(record=True) as caught:
            swapping = sampler(swaps, plan)
            swapping.set_epoch(1)
            list(swapping)
        return [str(warning.message) for warning in caught]

    result = {"ranks": []}
    for rank, limit in (0, 8), (1, 60):
        hvd.rank = lambda: rank
        with unsplit(hvd):
            dataset = chain(max_txt_len=limit)
        result["ranks"].append(list(PlanLoader(dataset, sampler(dataset), collate_fn=list)))
    with unsplit(hvd):
        wrong = dict(shorter=chain(max_txt_len=7), swapped=chain(args["texts"][::-1]), one=chain().datasets[0])
        swaps = chain(swaps=True)
    for name, dataset in {**wrong, "split": chain(), "bare": ConcatDataset([[1], [2]])}.items():
        result[name] = refusal(lambda: sampler(dataset))
    result.update(swaps=warnings_of(args["plan"]), safe=warnings_of(args["safe"]))`,
    { plan, safe, texts, nbb: join(root, NBB_FILE) },
  );
  const { batches, batchDatasets } = jsonAt(plan);
  const items = batches.map((ids, batch) => ids.map((id, place) => [texts[batchDatasets[batch][place]], id]));
  expect(result).toEqual({
    ranks: [0, 1].map((rank) => items.filter((_, number) => number % 2 === rank)),
    shorter: expect.stringMatching(/dataset 0 lacks 3 of the plan's 16 texts.*max_txt_len=8/),
    split: expect.stringContaining('unsplit(hvd)'),
    swapped: expect.stringContaining(`${texts[1]}: this is not the DB for which`),
    one: expect.stringContaining('the plan has 2 text DBs, but the dataset has 1'),
    bare: expect.stringContaining('must have the text id of each of its items'),
    swaps: [expect.stringContaining('--worst-case')],
    safe: [],
  });
});

test('it finds DBs as Boxwood does, names what is wrong with them, and unpickles nothing', async (context) => {
  const run = pythonWithLoader(context);
  const project = async () => {
    const folder = tempFolder();
    const { path: images } = await makeImageDb(folder);
    const { path: text } = await makeTextDb(folder, {}, { images });
    return { folder, images, text, plan: await planOf(text, { out: join(folder, 'plan.json') }) };
  };
  const [moved, original, changed, gone, pickled] = await Array.fromAsync(new Array(5), project);
  const [files] = await saveBatches(moved.plan);
  const [elsewhere, copy] = [join(tempFolder(), 'moved'), tempFolder()];
  renameSync(moved.folder, elsewhere);
  cpSync(original.folder, copy, { recursive: true });
  await editText(join(copy, 'text.db'), '1', { input_ids: [9] });
  await editText(changed.text, '1', { note: 'edited' });
  rmSync(gone.images, { recursive: true });
  // Larger DBs are sampled for their fingerprint.
  const large = (await imagesWith({ keepAll: true }, { count: 5, dim: 2048, rows: 900 })).path;
  // Each file that Boxwood counts as a DB's own must count in the loader's fingerprint too.
  const { path: full } = await makeTextDb(tempFolder());
  const own = [
    [large, LAYOUTS.imageVariant],
    [full, LAYOUTS.textDb],
  ].flatMap(([db, { entries, additions = [] }]) =>
    [...entries, ...additions].map((name) => join(db, name instanceof RegExp ? 'ans2label.json' : name)),
  );
  for (const file of own.filter((path) => !existsSync(path))) writeFileSync(file, '{}');
  const broken = join(tempFolder(), 'broken.json');
  writeFileSync(broken, '{"kind": "plan", "batches": [[');
  const edited = (members) => writeJson(join(tempFolder(), 'plan.json'), { ...jsonAt(original.plan), ...members });
  const refused = {
    changed: changed.plan,
    gone: gone.plan,
    broken,
    newer: edited({ formatVersion: 2 }),
    uneven: edited({ options: { world: 2 }, batches: [['1']] }),
    stranger: edited({ batches: [['1', '11']] }),
  };
  const result = run(
    `
    import shutil, msgpack, msgpack_numpy
    with warnings.catch_warnings(record=True) as caught:
        for plan in *args["found"], Plan(args["refused"]["changed"], allow_changed=True):
            for batch, file in zip(make_loader(plan), args["files"], strict=True):
                assert_batch(batch, file)
    result = {name: refusal(lambda: make_loader(plan)) for name, plan in args["refused"].items()}
    result["warned"] = [str(warning.message) for warning in caught]
    result["large"] = len(PlanDataset(args["large"]))
    result["target"] = refusal(lambda: list(make_loader(args["large"], targets="class")))

    class Trap:
        def __reduce__(self):
            return os.mkdir, (args["trap"],)

    msgpack_numpy.patch()
    zipped, trap = io.BytesIO(), np.array([Trap()])
    np.savez(zipped, features=trap, norm_bb=trap)
    before = PlanDataset(args["pickled"]["plan"])
    file = args["pickled"]["images"] + "/data.mdb"
    os.replace(shutil.copy(file, file + ".new"), file)
    result["rewritten"] = refusal(lambda: before[0])
    for name, value in ("msgpack", msgpack.dumps({"features": trap})), ("npz", zipped.getvalue()):
        close_databases()
        with lmdb.open(args["pickled"]["images"], map_size=1 << 24) as db, db.begin(write=True) as transaction:
            transaction.put(b"coco_train2014_000000000001.npz", value)
        result[name] = refusal(lambda: PlanDataset(Plan(args["pickled"]["plan"], allow_changed=True))[0])
    assert not os.path.exists(args["trap"])`,
    {
      found: [elsewhere, copy].map((folder) => join(folder, 'plan.json')),
      large: await planOf(full, { images: [large], maxTokens: 2000 }),
      trap: join(dirname(broken), 'trap'),
      ...{ files, refused, pickled },
    },
  );
  expect(result).toEqual({
    warned: [`${copy}/text.db has changed, so the original is read: ${original.text}`],
    changed: expect.stringContaining(`${changed.text}: this is not the DB for which`),
    gone: expect.stringContaining(`${gone.images}: this was a DB of the plan`),
    broken: expect.stringContaining(`${broken}: Expecting value`),
    newer: expect.stringContaining('it has version 2'),
    uneven: expect.stringContaining('2 ranks cannot share 1 batches'),
    stranger: expect.stringContaining('such as 11'),
    large: 10,
    target: expect.stringContaining('its target is None, not a whole number'),
    rewritten: expect.stringContaining('rewritten while in use'),
    msgpack: expect.stringMatching(/image coco_train2014_0+1.npz: .*nothing is ever unpickled/),
    npz: expect.stringMatching(/image coco_train2014_0+1.npz: .*allow_pickle=False/),
  });
});
