import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { BoxwoodError } from '../../core/base/errors.ts';
import { describeOperation } from '../../core/operations/operation.ts';
import { flagOf } from '../../core/operations/spec.ts';
import { packageRoot } from '../../core/setup/places.js';
import { plainError, plainNote, plainWords } from '../../core/workbench/plain-words.ts';
import { allOperations } from '../support/operations.ts';

const specs = allOperations()
  .map(describeOperation)
  .filter(({ mode }) => mode !== 'lookup');
const TERMINAL = /(?<![^\s("])(--[a-z]|-k\b)|["`]boxwood [a-z]/;
/** These write for a terminal, for another program or into a file, or say what to run on a server. */
const NOT_SHOWN =
  /^core\/(cli|setup|library)\/|(remote\/(listen|relay|ssh)|launch|plain-words|card|cuda-provider|allotment|slurm\/slurm|spec|\.d)\.ts$/;

const title = (name) => `“${specs.find((spec) => spec.name === name).title}”`;
const label = (operation, name) =>
  specs.find((spec) => spec.name === operation).fields.find((field) => field.name === name).label;

/** Every string in a file, with 7 for what a template fills in. */
function stringsOf(file) {
  const found = [];
  const visit = (node) => {
    if (ts.isStringLiteralLike(node)) found.push(node.text);
    if (ts.isTemplateExpression(node))
      found.push([node.head, ...node.templateSpans.map(({ literal }) => literal)].map(({ text }) => text).join(' 7'));
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(file, readFileSync(join(packageRoot, file), 'utf8'), ts.ScriptTarget.Latest));
  return found;
}

test('no message in the code base reaches the window with a flag or a command in it', () => {
  const examples = new Set(specs.flatMap((spec) => spec.examples));
  const messages = globSync('core/**/*.{ts,js}', { cwd: packageRoot })
    .filter((file) => !NOT_SHOWN.test(file))
    .flatMap(stringsOf)
    .filter((text) => TERMINAL.test(text) && !examples.has(text) && text !== '--json');
  expect(messages.length).toBeGreaterThan(250);
  expect(messages.map((text) => plainWords(text, specs)).filter((text) => TERMINAL.test(text))).toEqual([]);
});

test('every field is named by the label that its own form gives it', () => {
  for (const { name, fields } of specs) {
    for (const field of fields) {
      const subject = field.positional ? field.valueName : flagOf(field.name);
      const twin = fields.find((other) => other.positional && other.valueName === subject) ?? field;
      expect(plainWords(`${subject} is required`, specs, name)).toBe(`“${twin.label}” is required`);
    }
  }
});

test('advice reads as what to do in a form', () => {
  const say = (text) => plainWords(text, specs, 'text build');
  expect(say('If these are questions, add --task vqa.')).toBe(
    `If these are questions, set “${label('text build', 'task')}” to vqa.`,
  );
  expect(say('If you cropped it, add --skip-bad.')).toBe('If you cropped it, turn on “Skip bad items”.');
  expect(say('Run "boxwood dataset scan".')).toBe(`Use ${title('dataset scan')}.`);
  expect(say('already exists; --force replaces it')).toBe('already exists');
});

test("the user's own text is left as it is", () => {
  const text = 'the key "a --force b" is not in /cache/models--out--x or ./--out/a, nor is --no-such-field';
  expect(plainWords(text, specs)).toBe(text);
});

test('an error leads with its reason, names the file briefly, and offers the operation that it advises', () => {
  const hint = 'If it has moved, say where to with "boxwood dataset relink".';
  const error = new BoxwoodError(
    'missing-image',
    'no such photo',
    { path: '/a/b c/d.csv', line: 3, key: 'x/y' },
    { hint },
  );
  expect(plainError(error.toData(), specs)).toMatchObject({
    reason: 'No such photo',
    where: 'd.csv, line 3, key "x/y"',
    hint: `If it has moved, say where to with ${title('dataset relink')}.`,
    advised: [{ name: 'dataset relink' }],
  });
  expect(plainNote(error.message, specs)).toBe('No such photo (d.csv, line 3, key "x/y")');
});
