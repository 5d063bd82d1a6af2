// Vectors are known by their fields: each layout gives the same result in every container that can hold it.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { python } from '../../support/python.ts';
import { readAll } from '../../support/read-vectors.ts';
import { workspace } from './workspace.ts';

const ROWS = Array.from({ length: 6 }, (_, row) => Array.from({ length: 8 }, (_, column) => row - column / 4));
const IDS = ROWS.map((_, row) => `${row}.jpg`);

/** Runs `code` in a new folder. `save(name, value, kinds)` writes one value into several containers. */
function written(context, code) {
  const space = workspace();
  python(context)(
    `
    import gzip, os, pickle, h5py, numpy as np, pandas as pd, safetensors.numpy as st
    os.chdir(args["folder"])
    x, ids = np.array(args["rows"], "f4"), args["ids"]
    def as_json(value): return json.dumps(value, default=lambda array: array.tolist())
    def fill(group, value):
        for key, item in value.items():
            if isinstance(item, dict): fill(group.create_group(key), item)
            else: group[key] = item
    def save(name, value, kinds):
        os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
        for kind in kinds.split():
            path = f"{name}.{kind}"
            if kind == "pkl": open(path, "wb").write(pickle.dumps(value, 4))
            if kind == "npy": np.save(path, np.array(value, dtype=object))
            if kind == "npz": np.savez_compressed(path, **value)
            if kind == "safetensors": st.save_file(value, path)
            if kind == "json": open(path, "w").write(as_json(value))
            if kind == "jsonl": open(path, "w").write("".join(as_json(row) + "\\n" for row in value))
            if kind == "parquet": pd.DataFrame(value).to_parquet(path)
            if kind in ("csv", "tsv", "csv.gz"): pd.DataFrame(value).to_csv(path, index=False, sep="\\t" if kind == "tsv" else ",")
            if kind == "h5":
                with h5py.File(path, "w") as file: fill(file, value); file.attrs["model"] = "clip"
    ${code.trim()}`,
    { folder: space.folder, rows: ROWS, ids: IDS },
  );
  return { ...space, names: readdirSync(space.folder) };
}

test('one set of vectors is the same from every container, and inspect knows each', async (context) => {
  const { at, names } = written(
    context,
    `
    save("matrix", {"embeddings": x, "ids": ids}, "pkl npy npz h5 json")
    save("columns", {"id": ids, "vector": x.tolist()}, "pkl npy json parquet csv tsv csv.gz")
    save("by-id", dict(zip(ids, x)), "pkl npy npz h5 safetensors json")
    save("batches", dict(zip(ids, x[:, None])), "pkl npy npz h5 safetensors json")
    save("wrapped", {"embeddings": dict(zip(ids, x)), "dim": 8}, "pkl npy json")
    save("groups", {i: {"embedding": row, "label": 3} for i, row in zip(ids, x)}, "pkl npy h5 json")
    save("rows", [{"id": i, "clip": row} for i, row in zip(ids, x)], "pkl npy json jsonl parquet csv")
    save("tuples", list(zip(ids, x)), "pkl npy json")
    save("wide", {"id": ids, **{f"d{i}": column for i, column in enumerate(x.T)}}, "csv tsv parquet")`,
  );
  expect(names).toHaveLength(43);
  for (const name of names) {
    const { rows, ids } = await readAll(at(name)).catch((error) => expect.fail(error.message));
    expect({ rows, ids }, name).toEqual({ rows: ROWS, ids: IDS });
    expect(await runOperation('inspect', { path: at(name) }), name).toMatchObject({
      kind: 'vectors',
      count: 6,
      dim: 8,
    });
  }
});

test('nested keys are joined like a path, and --column takes one group or one array', async (context) => {
  const { at, names } = written(
    context,
    'save("v", {"a": dict(zip(ids[:3], x)), "b": dict(zip(ids[3:], x[3:]))}, "pkl npy h5 json")',
  );
  for (const name of names) {
    expect(await readAll(at(name)), name).toMatchObject({
      rows: ROWS,
      ids: IDS.map((id, row) => `${row < 3 ? 'a' : 'b'}/${id}`),
    });
    expect(await readAll(at(name), { column: 'b' }), name).toMatchObject({ rows: ROWS.slice(3), ids: IDS.slice(3) });
  }
  expect((await readAll(at('v.h5'), { column: 'a/1.jpg' })).rows).toEqual([ROWS[1]]);
  expect((await readAll(at('v.pkl'), { idColumn: 'none' })).ids).toEqual(['0', '1', '2', '3', '4', '5']);
});

test("the flags name a row's fields, and the other plain fields are metadata", async (context) => {
  const { at, names } = written(
    context,
    'save("v", [{"file": i, "a": row.tolist(), "b": (row + 1).tolist(), "note": "é"} for i, row in zip(ids, x)], "pkl npy json jsonl parquet csv")',
  );
  for (const name of names) {
    expect((await failureOf(readAll(at(name)))).message, name).toContain('could be any of its lists of numbers: a, b');
    const { rows, ids, metadata } = await readAll(at(name), { column: 'a', idColumn: 'file' });
    expect([rows, ids, metadata[5].note], name).toEqual([ROWS, IDS, 'é']);
    expect((await failureOf(readAll(at(name), { column: 'a', idColumn: 'x' }))).code, name).toBe('missing-field');
  }
});

test("Parquet's columns are dimensions only if their names count up", async (context) => {
  const { at } = written(
    context,
    `
    wide = pd.DataFrame(x).add_prefix("d")
    save("scored", wide.assign(score=0.5), "parquet")
    save("unnamed", pd.DataFrame(x[:, :3]).rename(columns=str), "parquet")
    save("shuffled", wide[wide.columns[::-1]], "parquet")
    save("gap", wide.assign(d9=1.5), "parquet")
    save("scores", {"width": x[:, 0], "height": x[:, 1], "x1": x[:, 2], "x2": x[:, 3]}, "parquet")`,
  );
  expect(await readAll(at('scored.parquet'))).toMatchObject({ rows: ROWS, metadata: ROWS.map(() => ({ score: 0.5 })) });
  expect((await readAll(at('unnamed.parquet'))).rows).toEqual(ROWS.map((row) => row.slice(0, 3)));
  for (const name of ['shuffled', 'gap', 'scores'])
    expect((await failureOf(readAll(at(`${name}.parquet`)))).code, name).toBe('unknown-format');
});

test('an id whose vector is absent or short is named, and shifts no other', async (context) => {
  const { at, names } = written(
    context,
    `
    save("none", {**dict(zip(ids, x)), "0.jpg": None}, "pkl json")
    save("short", {**dict(zip(ids, x[:, None])), "0.jpg": x[:1, :7]}, "pkl h5 npz")
    save("rows", [{"id": ids[0]}] + [{"id": i, "emb": row} for i, row in zip(ids[1:], x[1:])], "pkl jsonl")`,
  );
  for (const name of names) {
    expect((await failureOf(readAll(at(name)))).message, name).toContain('0.jpg');
    expect(await readAll(at(name), { skipBad: true }), name).toMatchObject({ rows: ROWS.slice(1), ids: IDS.slice(1) });
  }
});

test('a shard without rows is passed over, wherever it stands, and shifts no number', async (context) => {
  const { at, names, run } = written(
    context,
    `
    for part, rows in enumerate([x[:0], x[:2], x[:0], x[2:]]):
        for kind in "pkl npy json".split(): save(f"list-{kind}/part-{part}", [{"emb": row} for row in rows], kind)
        for kind in "parquet csv pkl npz h5".split(): save(f"column-{kind}/part-{part}", {"emb": rows.tolist()}, kind)
        save(f"wide/part-{part}", rows, "csv")`,
  );
  expect(names).toHaveLength(9);
  for (const name of names) {
    expect(await readAll(at(name)), name).toMatchObject({ rows: ROWS, ids: ['0', '1', '2', '3', '4', '5'] });
    expect((await run('index build', { sources: [at(name)], out: at(`${name}.index`) })).count, name).toBe(6);
  }
  const files = [0, 1].map((part) => at(`column-parquet/part-${part}.parquet`));
  expect((await run('vectors import', { files, out: at('store') })).count).toBe(2);
  expect((await failureOf(readAll(files[0]))).message).toContain('it holds no vectors');
});

test('a shard that is damaged is not taken for an empty one', async () => {
  const { at, write } = workspace();
  write('parts/1.csv', 'x,y\n1.5,2\n');
  for (const content of ['', 'Access denied\n']) {
    write('parts/0.csv', content);
    expect((await failureOf(readAll(at('parts')))).message).toContain('0.csv');
  }
});

test('a field that only late rows have is named', async () => {
  const rows = Array.from({ length: 60 }, (_, id) => ({ id, emb: [id, 0.5], ...(id === 59 && { note: 'late' }) }));
  const path = workspace().write('v.jsonl', rows.map((row) => JSON.stringify(row)).join('\n'));
  expect((await readAll(path)).warnings).toEqual([expect.stringContaining('the first rows lack them: note')]);
});

test('of two columns with one name, the first is meant and the other is kept', async () => {
  const path = workspace().write('v.csv', 'id,emb,emb\na,"[0.5, 1]","[2, 3]"\n');
  expect(await readAll(path)).toMatchObject({ rows: [[0.5, 1]], metadata: [{ column_2: '[2, 3]' }] });
});

test('--encoding names the encoding of ids and metadata', async () => {
  const { at, write, run } = workspace();
  const dog = Buffer.from([0xb9, 0xb7]);
  const around = (before, after) => Buffer.concat([Buffer.from(before), dog, Buffer.from(after)]);
  for (const content of [
    around('', ' 0.5 1.5\n'),
    around('id,emb\n', ',"[0.5, 1.5]"\n'),
    around('{"id": "', '", "emb": [0.5, 1.5]}\n'),
  ]) {
    await run('vectors import', { files: [write('v', content)], out: at('store'), encoding: 'gbk', force: true });
    expect((await readAll(at('store'))).ids).toEqual(['狗']);
  }
});
