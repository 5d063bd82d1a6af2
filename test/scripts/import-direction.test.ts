import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Linter } from 'eslint';
import ts from 'typescript-eslint';
import { expect, test } from 'vitest';
import { importDirection } from '../../scripts/import-direction.js';
import { tempFolder } from '../support/files.ts';

const layers = ['core/base', 'core/data/**', 'renderer'];

/** The rule's messages for a project of these files, by file. */
function lint(files) {
  const root = tempFolder();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  const config = {
    files: ['**/*.ts'],
    languageOptions: { parser: ts.parser },
    plugins: { boxwood: { rules: { imports: importDirection({ root, layers }) } } },
    rules: { 'boxwood/imports': 'error' },
  };
  const linter = new Linter({ cwd: root });
  return Object.entries(files).flatMap(([name, text]) =>
    linter.verify(text, config, join(root, name)).map(({ message }) => `${name}: ${message}`),
  );
}

test('imports that follow the order pass', () => {
  expect(
    lint({
      'core/base/a.ts': 'export const a = 1;',
      'core/data/b.ts': "import { a } from '../base/a.ts'; import './deep/c.ts';",
      'core/data/deep/c.ts': "import { a } from '../../base/a.ts';",
      'renderer/d.ts': "import { a } from '../core/base/a.ts';",
    }),
  ).toEqual([]);
});

test.each([
  "import { b } from '../data/b.ts';",
  "import type { B } from '../data/b.ts';",
  "export * from '../data/b.ts';",
  "await import('../data/b.ts');",
  "type B = import('../data/b.ts').B;",
])('a folder may not reach a later one by %s', (text) => {
  expect(lint({ 'core/base/a.ts': text, 'core/data/b.ts': '' })).toEqual([
    'core/base/a.ts: core/base may not import from core/data/**, which is listed after it.',
  ]);
});

test('a cycle between files fails, even through a type or an import on demand', () => {
  const messages = lint({
    'core/data/a.ts': "import { b } from './deep/b.ts';",
    'core/data/deep/b.ts': "import type { C } from '../c.ts';",
    'core/data/c.ts': "export const load = () => import('./a.ts');",
    'core/data/bystander.ts': "import './a.ts';",
  });
  expect(messages).toHaveLength(3);
  expect(messages[0]).toBe(
    'core/data/a.ts: This closes a cycle: core/data/a.ts → core/data/deep/b.ts → core/data/c.ts → core/data/a.ts',
  );
});

test('a folder that is not listed fails, as does an import from it', () => {
  expect(lint({ 'core/base/new/a.ts': '', 'core/data/b.ts': "import '../base/new/a.ts';" })).toEqual([
    'core/base/new/a.ts: List this folder in scripts/layers.js.',
    'core/data/b.ts: This imports from a folder that scripts/layers.js does not list.',
  ]);
});

test('the core and the renderer keep out of each other’s worlds', () => {
  expect(
    lint({
      'core/base/disk.ts': "import { readFileSync } from 'node:fs';",
      'core/base/window.ts': "import { app } from 'electron';",
      'renderer/types.ts': "import type { Disk } from '../core/base/disk.ts';",
      'renderer/values.ts': "import { disk } from '../core/base/disk.ts';",
    }),
  ).toEqual([
    'core/base/window.ts: The core knows nothing of the window.',
    'renderer/values.ts: The renderer imports only types and pure functions.',
  ]);
});
