import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { cpuSearch } from '../../../core/compute/vectors/cpu-search.ts';
import { toFloat32 } from '../../../core/formats/arrays/array-values.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { rankSplit } from '../../../core/tools/retrieval/ranks.ts';
import { pairPage, queryPage } from '../../../core/tools/retrieval/results.ts';
import { readIdList } from '../../../core/tools/selection/id-list.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';
import { makeTextDb } from '../../support/texts.ts';
import { bruteForce, matrixOf, randomMatrix, work, writeNpy } from '../../support/vectors.ts';

const readJson = (...parts) => JSON.parse(readFileSync(join(...parts), 'utf8'));

test('scores, ranks and hard negatives equal those of NumPy, ties included', async (context) => {
  const folder = tempFolder();
  const { path: text } = await makeTextDb(folder, { images: 120, perImage: 5 });
  const expected = python(context)(
    `
    import json, os, numpy as np
    os.chdir(args)
    pairs = json.load(open("text.db/txt2img.json"))
    texts, images = list(pairs), list(dict.fromkeys(pairs.values()))
    own = np.array([[pairs[text] == image for image in images] for text in texts])
    random, result = np.random.default_rng(0), {}
    for metric in "ip", "l2", "cosine":
        v = random.normal(size=(120, 8)) * 2
        t = v[own.argmax(1)] + random.normal(size=(600, 8)) * 2
        v, t = [(x if metric == "cosine" else x.round()).astype("f4").astype("f8") for x in (v, t)]
        np.save(metric + "-texts.npy", t)
        order = random.permutation(120)
        np.savez(metric + "-images.npz", x=v[order], ids=np.array([images[row].upper()[:-4] + ".jpg" for row in order]))
        if metric == "cosine": v, t = [x / np.linalg.norm(x, axis=1, keepdims=True) for x in (v, t)]
        scores = -((t[:, None] - v) ** 2).sum(2) if metric == "l2" else t @ v.T
        def judge(scores, own, queries, candidates):
            best = np.argsort(-scores, axis=1, kind="stable")
            found = np.take_along_axis(own, best, 1)
            ranks = found.argmax(1) + 1
            return dict(recalls={f"r{k}": (ranks <= k).mean() for k in (1, 5, 10)} | dict(medianRank=np.median(ranks)),
                        ranks=dict(zip(queries, ranks.tolist())),
                        hard={query: [candidates[row] for row in rows[~hit][:3]] for query, rows, hit in zip(queries, best, found)})
        result[metric] = dict(textToImage=judge(scores, own, texts, images), imageToText=judge(scores.T, own.T, images, texts))`,
    folder,
  );
  for (const [metric, directions] of Object.entries(expected)) {
    const at = (name) => join(folder, `${metric}-${name}`);
    const input = { text, metric, textVectors: at('texts.npy'), imageVectors: at('images.npz') };
    const result = await runOperation('retrieval eval', { ...input, out: at('scores') });
    for (const [direction, { recalls, ranks }] of Object.entries(directions)) {
      expect(result[direction]).toMatchObject(recalls);
      const { rows } = queryPage(at('scores'), direction, { offset: 0, limit: 1000 });
      expect(Object.fromEntries(rows.map(({ id, rank }) => [id, rank]))).toEqual(ranks);
      expect(rows[0].rank).toBe(Math.max(...Object.values(ranks)));
    }
    expect(result.textToImage.ties > 0).toBe(metric !== 'cosine');
    expect(readJson(at('scores'), 'scores.json').img_r5).toBe(directions.textToImage.recalls.r5);
    expect(await runOperation('inspect', { path: at('scores'), key: '7' })).toMatchObject({
      kind: 'evaluation',
      record: { rank: directions.textToImage.ranks[7] },
    });
    await runOperation('retrieval mine', { ...input, negatives: 3, out: at('hard') });
    expect(readJson(at('hard'), 'txt2hardimgs_rank0.json')).toEqual(directions.textToImage.hard);
    expect(readJson(at('hard'), 'img2hardtxts.json')).toEqual(directions.imageToText.hard);
  }
});

test.for([
  ['ip', (random) => random.below(3)],
  ['ip', (random) => 5 + random.normal() / 10],
  ['l2', (random) => random.normal() * 10 ** random.below(3)],
])('one pass gives the %s ranks, ties and hits of two searches', async ([metric, draw]) => {
  const side = (count, seed, dtype) => ({
    ids: Array(count).fill(''),
    vectors: randomMatrix(count, 13, { draw, seed, dtype }),
  });
  const [texts, images] = [side(1100, 1, 'float32'), side(550, 2, 'float16')];
  const textToImage = { queries: texts, candidates: images, targets: texts.ids.map((_, row) => [row % 550]) };
  const imageToText = { queries: images, candidates: texts, targets: images.ids.map((_, row) => [row, row + 550]) };
  for (const hits of [0, 10]) {
    const ranked = await rankSplit({ textToImage, imageToText }, hits, { metric, device: 'cpu' }, silentContext());
    for (const [{ queries, candidates, targets }, standings] of [
      [textToImage, ranked.ofTexts],
      [imageToText, ranked.ofImages],
    ]) {
      const k = candidates.ids.length;
      const all = await cpuSearch(candidates.vectors, metric).search(toFloat32(queries.vectors), k, work);
      const expected = targets.map((own, query) => {
        const [rows, scores] = [all.labels, all.scores].map((values) => values.subarray(query * k, (query + 1) * k));
        const places = own.map((row) => rows.indexOf(BigInt(row)));
        const place = Math.min(...places);
        const [first, last] = [scores.indexOf(scores[place]), scores.lastIndexOf(scores[place])];
        const tied = last + 1 - first - places.filter((other) => other <= last).length;
        return [place + 1, first, tied, scores[place], rows.subarray(0, hits), scores.subarray(0, hits)].join();
      });
      const { ranks, better, tied, scores, hitRows, hitScores } = standings;
      const found = targets.map((_, query) => {
        const best = [hitRows, hitScores].map((values) => values.subarray(query * hits, (query + 1) * hits));
        return [ranks[query], better[query], tied[query], scores[query], ...best].join();
      });
      expect(found).toEqual(expected);
    }
  }
});

test('a small split is scored and sampled repeatably, and vectors that do not fit it are refused', async () => {
  const folder = tempFolder();
  const at = (name) => join(folder, name);
  const { path: text } = await makeTextDb(folder);
  const input = {
    text,
    textVectors: writeNpy(at('t.npy'), randomMatrix(10, 4)),
    imageVectors: writeNpy(at('i.npy'), randomMatrix(5, 4, { seed: 2 })),
  };
  expect((await runOperation('retrieval eval', input)).textToImage.r5).toBe(1);
  const sample = async (seed) => {
    await runOperation('retrieval mine', {
      ...input,
      negatives: 2,
      pick: 'sample',
      seed,
      out: at('hard'),
      force: true,
    });
    return readJson(at('hard/img2hardtxts.json'));
  };
  const [first, again, other] = [await sample(1), await sample(1), await sample(2)];
  expect(again).toEqual(first);
  expect(other).not.toEqual(first);
  expect((await failureOf(runOperation('retrieval mine', { ...input, out: at('more') }))).message).toMatch(
    /it has 4 other images/,
  );
  const failure = async (change) => (await failureOf(runOperation('retrieval eval', { ...input, ...change }))).message;
  expect(await failure({ imageVectors: input.textVectors })).toMatch(
    /10 vectors without ids, but the text DB has 5 images/,
  );
  writeFileSync(at('ids'), '1\n2\n3\n4\n9');
  expect(await failure({ imageIds: at('ids') })).toMatch(/no vector for 1 image: coco_train2014_000000000005/);
});

test('every close pair is found, however many a vector has', async () => {
  const folder = tempFolder();
  const vectors = randomMatrix(150, 2, { draw: (random) => random.below(5) });
  const source = writeNpy(join(folder, 'x.npy'), vectors);
  const out = join(folder, 'pairs');
  const { count, groups } = await runOperation('retrieval duplicates', { source, metric: 'l2', threshold: 1, out });
  const expected = bruteForce(vectors, vectors, 'l2', 150).flatMap((hits, a) =>
    hits
      .filter(({ row, score }) => row > a && score <= 1)
      .map(({ row, score }) => ({ a: String(a), b: String(row), score })),
  );
  expect(pairPage(out, { offset: 0, limit: count }).rows).toEqual(expected.sort((x, y) => x.score - y.score));
  expect(await runOperation('inspect', { path: out })).toMatchObject({ kind: 'duplicates', count: expected.length });
  expect(groups).toBe(1);
});

test('a scaled copy in another set is a leak at cosine 1', async () => {
  const folder = tempFolder();
  const source = writeNpy(
    join(folder, 'a.npy'),
    matrixOf([
      [1, 0, 0],
      [0.1, 0.7, 0.3],
    ]),
  );
  const against = writeNpy(
    join(folder, 'b.npy'),
    matrixOf([
      [0.3, 2.1, 0.9],
      [0, 0, 1],
    ]),
  );
  expect(await runOperation('retrieval duplicates', { source, against, threshold: 1 })).toMatchObject({
    affected: 1,
    pairs: [{ a: '1', b: '0' }],
  });
});

test('drop.txt leaves one of each group, or names the leaks, in a form that subset reads back', async () => {
  const folder = tempFolder();
  const source = writeNpy(join(folder, 'a.npy'), matrixOf([[0], [9], [0.5], [-0.5], [20], [9]]));
  const against = writeNpy(join(folder, 'b.npy'), matrixOf([[20], [9]]));
  const dropped = async (names, more = {}) => {
    const [ids, out] = [join(folder, 'ids.json'), join(folder, 'out')];
    writeFileSync(ids, JSON.stringify(names));
    await runOperation('retrieval duplicates', {
      source,
      ids,
      metric: 'l2',
      threshold: 0.3,
      out,
      force: true,
      ...more,
    });
    return (await readIdList(join(out, 'drop.txt'))).ids;
  };
  expect(await dropped([...'abcdef'])).toEqual(['c', 'd', 'f']);
  expect(readFileSync(join(folder, 'out/drop.txt'), 'utf8')).toBe('c\nd\nf\n');
  expect(await dropped([...'abcdef'], { against })).toEqual(['b', 'e', 'f']);
  expect(await dropped(['a', 'b', 'two\nlines', ' d', 'e', '"f"'])).toEqual(['two\nlines', ' d', '"f"']);
});
