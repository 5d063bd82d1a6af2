// Every line of a table is kept or reported, and a damaged one moves no text to another image.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BadItems } from '../../../core/base/bad-items.ts';
import { silentContext } from '../../../core/base/context.ts';
import { withTextDb } from '../../../core/data/text/text-db.ts';
import { RowSplitter } from '../../../core/formats/tables/csv-rows.ts';
import { withUnixLineEnds } from '../../../core/formats/text/text-input.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { listItems } from '../../../core/tools/embedding/items.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';
import { buildFrom } from '../../support/text-sources.ts';

const pairsOf = ({ path }) =>
  withTextDb(path, (db) => db.ids.map((id) => db.read(id)).map(({ caption, img_fname }) => [caption, img_fname]));
const causesOf = ({ passedOver }) => Object.fromEntries(passedOver.map(({ cause, ranges }) => [cause, ranges]));
const gcc = (row) => `gcc_train_${String(row).padStart(12, '0')}.npz`;
const url = (row) => `http://localhost/${row}`;

function saved(content) {
  const path = join(tempFolder(), 'table');
  writeFileSync(path, content);
  return path;
}

describe('stray quotes', () => {
  const captions = (open, close) =>
    Array.from({ length: 1000 }, (_, row) =>
      row === open ? '"Sunset' : row === close ? 'A TV of 24"' : `A dog ${row}`,
    );
  const table = (texts, separator) =>
    `image${separator}caption\n${texts.map((text, row) => `p${row}.jpg${separator}${text}\n`).join('')}`;

  test.each([
    [299, 699],
    [0, 1],
    [299, -1],
    [999, -1],
  ])('in rows %i and %i of a TSV stay in their texts', async (open, close) => {
    const texts = captions(open, close);
    const named = await buildFrom([table(texts, '\t')]);
    expect(pairsOf(named)).toEqual(texts.map((text, row) => [text, `p${row}.npz`]));
    expect(named.warnings).toContain(`line ${open + 2}: a quote opens`);
    const numbered = await buildFrom([`caption\turl\n${texts.map((text, row) => `${text}\t${url(row)}\n`).join('')}`]);
    expect(pairsOf(numbered)).toEqual(texts.map((text, row) => [text, gcc(row)]));
  });

  test.each([
    ['a CSV', table(captions(299, 699), ',')],
    ['a TSV that quotes other cells', table(captions(299, 699).with(5, '"A ""red"" dog"'), '\t')],
  ])('that would make a cell of rows in %s stop the build', async (_, content) => {
    const problem = { code: 'ambiguous', message: expect.stringContaining('line 301: a quote opens') };
    expect(await failureOf(buildFrom([content], { skipBad: true }))).toMatchObject(problem);
    expect(await runOperation('text preview', { file: saved(content) })).toMatchObject({ problem });
  });

  test("are not confused with the quotes of Python's csv module", async (context) => {
    const awkward = [
      'A dog\nred, small',
      'A\tdog\n\non a\ttree',
      '"Sunset',
      'A dog\t\nand\t\na cat',
      '24"',
      'List:\n1, a dog\n2, a cat',
      '"A"\n"B"',
    ];
    const texts = [...captions(-1, -1).slice(0, 250), ...awkward];
    const files = python(context)(
      `
      import csv, itertools
      files = []
      for mark, quoting, turn, header in itertools.product(",\\t", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL], [1, -1], [1, 0]):
          files.append(f"{args['folder']}/{len(files)}")
          rows = [["image", "caption"]] * header + [[f"p{row}.jpg", text] for row, text in enumerate(args["texts"])]
          with open(files[-1], "w", newline="") as file:
              csv.writer(file, delimiter=mark, quoting=quoting).writerows(row[::turn] for row in rows)
      result = files`,
      { folder: tempFolder(), texts },
    );
    expect(files).toHaveLength(16);
    for (const file of files) {
      expect(pairsOf(await buildFrom([], { files: [file] })), file).toEqual(
        texts.map((text, row) => [text, `p${row}.npz`]),
      );
    }
  });

  test('rows are the same wherever the chunks are cut', async () => {
    const text = 'a.jpg\t"Sunset\r\nb.jpg\t24"\r\n\r\nc.jpg\t"A\r\n""dog"""\r\nd.jpg\tA cat';
    for (let cut = 0; cut <= text.length; cut++) {
      const splitter = new RowSplitter({ separator: '\t', width: 2 });
      const chunks = await Array.fromAsync(
        withUnixLineEnds([text.slice(0, cut), text.slice(cut)].map((part) => Buffer.from(part))),
      );
      const rows = chunks.flatMap((chunk, index) => [...splitter.rows(chunk.toString(), index === 1)]);
      expect(rows.map(({ line, cells }) => `${line} ${cells.at(-1)}`)).toEqual([
        '1 "Sunset',
        '2 24"',
        '3 ',
        '4 A\n"dog"',
        '6 A cat',
      ]);
    }
  });
});

test('a build, a preview and an embedding name the lines that are no rows', async () => {
  const content = 'My photos\n# by me\n\nimage,caption\na.jpg,"A\ndog"\n,\nimage,caption\n# more\nb.jpg,A cat\n\n';
  // prettier-ignore
  const causes = { title: [[1, 1]], comment: [[2, 2], [9, 9]], blank: [[3, 3], [7, 7], [11, 11]], header: [[4, 4], [8, 8]] };
  expect(causesOf(await buildFrom([content]))).toEqual(causes);
  expect(causesOf(await runOperation('text preview', { file: saved(content) }))).toEqual(causes);
  expect(causesOf(await listItems({ source: saved(content) }, new BadItems(false), silentContext()))).toEqual(causes);
});

test('a damaged first line is a bad row, and no title', async () => {
  const content = '10.jpg#0 A dog\n10.jpg#1\tA cat\n11.jpg#0\tA bird\n';
  const reason = expect.stringContaining('line 1: the row has 1 cell');
  expect((await failureOf(buildFrom([content]))).message).toEqual(reason);
  expect(await buildFrom([content], { skipBad: true })).toMatchObject({
    count: 2,
    skipped: [{ reason }],
    passedOver: [],
  });
  expect((await runOperation('text preview', { file: saved(content) })).badRows).toMatchObject([{ reason }]);
});

describe('where images are numbered by row', () => {
  const after = (first) => `${first}\nA cat\t${url(1)}\nA bird\t${url(2)}\n`;
  test.each([`#tbt a dog\t${url(0)}`, `photo\t${url(0)}`, `A dog ${url(0)}`, `\t${url(0)}`, '\t'])(
    'the first line %j has number 0',
    async (first) => {
      expect(pairsOf(await buildFrom([after(first)], { skipBad: true })).at(-1)).toEqual(['A bird', gcc(2)]);
    },
  );

  test('a first line that could be a title or a row stops the build', async () => {
    const error = await failureOf(buildFrom([after('A dog')], { skipBad: true }));
    expect(error.message).toContain('line 1: this could be a title or a damaged first row');
  });

  test('two rows in one line stop the build', async () => {
    const content = after(`A dog\t${url(0)}\nA tree\t${url(8)}A table\t${url(9)}`);
    expect((await failureOf(buildFrom([content], { skipBad: true }))).message).toContain('line 2: this could be one');
  });

  test('a blank line between rows has no number, and is warned of', async () => {
    const built = await buildFrom([after(`A dog\t${url(0)}\n`)]);
    expect(pairsOf(built).at(-1)).toEqual(['A bird', gcc(2)]);
    expect(built.warnings).toContain("line 2, is no row and took no image's number");
  });
});

test("img2dataset's failed rows are no captions", async () => {
  const statuses = ['success', 'failed_to_download', 'failed_to_resize', 'success'];
  const rows = statuses.map((status, row) => ({
    caption: `A dog ${row}`,
    url: url(row),
    key: `00000000${9 - row}`,
    status,
  }));
  const content = rows.map((row) => `${JSON.stringify(row)}\n`).join('');
  const built = await buildFrom([content]);
  expect(pairsOf(built)).toEqual([
    ['A dog 0', gcc(9)],
    ['A dog 3', gcc(6)],
  ]);
  expect(causesOf(built)).toEqual({ failed_to_download: [[2, 2]], failed_to_resize: [[3, 3]] });
  expect((await runOperation('inspect', { path: saved(content) })).count).toBe(2);
});

describe('in a damaged table, every line is kept or reported, and every text keeps its image', () => {
  const byName = (row) => `p${row}.npz`;
  const delimited = (separator, header, cellsOf, imageOf) => ({
    header: header?.join(separator),
    lineOf: (text, row) => cellsOf(text, row).join(separator),
    separator,
    imageOf,
  });
  const jsonLines = (rowOf, imageOf) => ({
    lineOf: (text, row) => JSON.stringify(rowOf(text, row)),
    separator: ',',
    imageOf,
  });
  const LAYOUTS = {
    CSV: delimited(',', ['image', 'caption'], (text, row) => [`p${row}.jpg`, text], byName),
    TSV: delimited('\t', ['caption', 'id', 'image'], (text, row) => [text, row, `p${row}.jpg`], byName),
    'semicolons and addresses': delimited(';', ['url', 'caption'], (text, row) => [url(row), text], gcc),
    'Flickr tokens': delimited('\t', undefined, (text, row) => [`p${row}.jpg#0`, text], byName),
    'Conceptual Captions': delimited('\t', undefined, (text, row) => [text, url(row)], gcc),
    'JSON Lines': jsonLines((caption, row) => ({ image: `p${row}.jpg`, caption }), byName),
    'JSON Lines of addresses': jsonLines((caption, row) => ({ caption, url: url(row) }), gcc),
  };
  /** Each gives the lines that stand for a row. Those in `HARMLESS` leave the row as good as it was. */
  const HARMLESS = {
    opens: (write, text) => [write(`"${text}`)],
    closes: (write, text) => [write(`${text} 24"`)],
    hashtag: (write, text) => [write(`#tbt ${text}`)],
    blank: (write, text) => [write(text), ' '],
  };
  const DAMAGES = {
    ...HARMLESS,
    space: (write, text, separator) => [write(text).replace(separator, ' ')],
    extra: (write, text, separator) => [`${write(text)}${separator}more`],
    cut: (write, text, separator) => [write(text).split(separator)[0]],
    empty: (write) => [write('')],
  };
  const damages = fc.array(fc.tuple(fc.oneof(fc.nat(1), fc.nat(15)), fc.constantFrom(...Object.keys(DAMAGES))), {
    maxLength: 4,
  });

  test.each(Object.keys(LAYOUTS))('%s', { timeout: 300_000 }, async (name) => {
    const { header, lineOf, separator, imageOf } = LAYOUTS[name];
    const numRuns = 25;
    let builds = 0;
    const property = fc.asyncProperty(damages, fc.constantFrom('\n', '\r\n'), async (chosen, end) => {
      const damageOf = new Map(chosen);
      const rows = Array.from({ length: 16 }, (_, row) => {
        const [write, text] = [(given) => lineOf(given, row), `A dog of row ${row} here`];
        return DAMAGES[damageOf.get(row)]?.(write, text, separator) ?? [write(text)];
      });
      const lines = [...(header ? [header] : []), ...rows.flat()];
      const built = await buildFrom([lines.join(end) + end], { skipBad: true }).catch((error) => {
        expect(error.message).toMatch(/line \d+: (a quote opens|this could be a title|broken JSON)/);
      });
      if (!built) return;
      builds++;
      const kept = pairsOf(built).map(([caption, image]) => {
        const row = Number(/row (\d+)/.exec(caption)[1]);
        expect(image).toBe(imageOf(row));
        return row;
      });
      const whole = [...rows.keys()].filter((row) => !damageOf.has(row) || damageOf.get(row) in HARMLESS);
      expect(kept).toEqual(expect.arrayContaining(whole));
      const numbers = [
        ...kept.map((row) => 1 + lines.indexOf(rows[row][0])),
        ...built.skipped.map(({ reason }) => Number(/line (\d+)/.exec(reason)[1])),
        ...built.passedOver
          .flatMap(({ ranges }) => ranges)
          .flatMap(([from, to]) => Array.from({ length: to - from + 1 }, (_, n) => from + n)),
      ];
      expect(numbers.sort((a, b) => a - b)).toEqual(lines.map((_, index) => index + 1));
    });
    await fc.assert(property, { seed: 12, numRuns });
    expect(builds).toBeGreaterThan(0.7 * numRuns);
  });
});
