import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatPythonFloat, parsePythonJson, stringifyPythonJson } from '../../../core/formats/json/python-json.ts';
import { failureOf } from '../../support/errors.ts';
import { python } from '../../support/python.ts';

test('parsing and writing give what json.loads and json.dumps give', async (context) => {
  const texts = [
    '{"10": 1.0, "2": [1, -0.0, 1e22, 1E-7, 9007199254740993], "é\u007f😀": {"__proto__": null, "": []}, "x": {}}',
    '[NaN, -Infinity, "a\\\\", "\\"\\u00e9\\n"]',
    ...(await fc.sample(fc.json({ stringUnit: 'grapheme', maxDepth: 3 }), { numRuns: 200 })),
  ];
  const dumped = python(context)(
    'result = [[json.dumps(json.loads(t), indent=i) for i in (None, 4)] for t in args]',
    texts,
  );
  expect(
    texts.map((text) => [undefined, 4].map((indent) => stringifyPythonJson(parsePythonJson(text), indent))),
  ).toEqual(dumped);
});

test('floats are spelled as Python spells them', () => {
  const values = [0, 1, 0.2, 0.0001, 0.00001, 0.000015, 1e15, 1e16];
  expect(values.map(formatPythonFloat)).toEqual([
    '0.0',
    '1.0',
    '0.2',
    '0.0001',
    '1e-05',
    '1.5e-05',
    '1000000000000000.0',
    '1e+16',
  ]);
});

test.each([
  ['{\n"a": 1,\n}', 'line 3: broken JSON: expected a name in double quotes, but found "}"'],
  ['["a', 'line 1: broken JSON: expected a closing quote, but the text ends here'],
  ['[1]\n[2]', 'line 2: broken JSON: expected the end of the file, but found "[2]"'],
  ['['.repeat(100_000), 'line 1: JSON nests deeper than 200 levels'],
])('broken JSON is reported with its line (%#)', async (text, message) => {
  expect((await failureOf(() => parsePythonJson(text))).message).toBe(message);
});
