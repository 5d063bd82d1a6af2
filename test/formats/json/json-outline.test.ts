import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { JsonMembers } from '../../../core/formats/json/json-members.ts';
import { outlineJson, parseItem, readJsonBatches } from '../../../core/formats/json/json-outline.ts';
import { JsonScanner } from '../../../core/formats/json/json-scanner.ts';
import { parsePythonJson } from '../../../core/formats/json/python-json.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';

async function itemsOf(content, name = 'items') {
  const path = join(tempFolder(), 'file.json');
  writeFileSync(path, content);
  const items = [];
  for await (const batch of readJsonBatches((await outlineJson(path, silentContext())).lists.get(name))) {
    batch.ends.forEach((_, index) => items.push(parseItem(batch, index)));
  }
  return items;
}

test('the items of any list are those that a whole parse gives', () =>
  fc.assert(
    fc.asyncProperty(fc.jsonValue(), fc.array(fc.jsonValue()), fc.nat(2), async (other, items, indent) => {
      const text = JSON.stringify({ before: other, items, after: other }, null, indent);
      expect(await itemsOf(text)).toEqual(parsePythonJson(text).get('items'));
    }),
    { numRuns: 60 },
  ));

test('it does not matter where chunks end', () => {
  const text = Buffer.from('{"a": "\\\\", "items": [{"b": ["\\"],"]}, "\\\\",\n 3], "none": [ ], "z": {"c": [1, 2]}}');
  const scan = (chunks) => {
    const scanner = new JsonScanner();
    for (const chunk of chunks) scanner.scan(chunk);
    return [scanner.finish(), scanner.skeleton(true)];
  };
  expect(scan(Array.from(text, (byte) => Buffer.of(byte)))).toEqual(scan([text]));
});

test('a list of many batches and chunks keeps every item, with characters across their borders', async () => {
  const items = Array.from({ length: 40_000 }, (_, index) => `${index}${'猫'.repeat(20)}`);
  expect((await itemsOf(JSON.stringify(items), '')).join()).toBe(items.join());
});

const TEXT = '{"items": ["café €"]}';
test.each([
  ['gzip', gzipSync(TEXT)],
  ['a byte order mark', `\ufeff${TEXT}`],
  ['UTF-16LE', Buffer.from(`\ufeff${TEXT}`, 'utf16le')],
  ['UTF-16BE without a mark', Buffer.from(TEXT, 'utf16le').swap16()],
  ['Windows-1252', Buffer.from(TEXT.replace('€', '\x80'), 'latin1')],
])('a file saved with %s reads the same', async (_, content) => {
  expect(await itemsOf(content)).toEqual(['café €']);
});

test.each([
  ['a missing quote', '{"items": [\n"a",\n"b,\n"c"]}', 'bad-json', 3],
  ['a trailing comma', '{"items": [1,\n2,\n]}', 'bad-json', 3],
  ['a cut', '{"items": [1,\n2,\n{"a"', 'bad-json', 3],
  ['a fault after the list', '{"items": [1,\n2,\n3],\n oops}', 'bad-json', 4],
  [
    'mixed encodings',
    Buffer.concat([Buffer.from('{"items": ["é",\n"'), Buffer.of(0xe9, 0x22, 0x5d, 0x7d)]),
    'ambiguous',
    2,
  ],
  ['deep nesting', `{"items": [${'['.repeat(500)}${']'.repeat(500)}]}`, 'limit-exceeded', 1],
  ['a cut gzip stream', gzipSync(TEXT).subarray(0, 20), 'truncated', undefined],
])('%s is an error with its place', async (_, content, code, line) => {
  const { code: actual, place } = await failureOf(itemsOf(content));
  expect([actual, place.line, place.path]).toEqual([code, line, expect.stringContaining('file.json')]);
});

test("an object's members are found in file order", () =>
  fc.assert(
    fc.property(fc.dictionary(fc.string({ unit: 'grapheme' }), fc.jsonValue()), fc.nat(2), (object, indent) => {
      const text = JSON.stringify(object, null, indent);
      const members = new JsonMembers(Buffer.from(text));
      const found = Array.from({ length: members.count }, (_, index) => [
        members.nameAt(index),
        members.valueAt(index),
      ]);
      expect(found).toEqual([...parsePythonJson(text)]);
    }),
  ));
