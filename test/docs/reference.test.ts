import { expect, test } from 'vitest';
import { allOperations } from '../support/operations.ts';
import { COMMANDS, referencePage } from './reference.ts';

test('docs/reference/commands.md is up to date (remake it with: npm test -- test/docs/reference --update)', async () => {
  const operations = allOperations().filter(({ mode }) => mode !== 'lookup');
  expect([...COMMANDS.keys()]).toEqual(expect.arrayContaining(operations.map(({ name }) => name)));
  await expect(referencePage()).toMatchFileSnapshot('../../docs/reference/commands.md');
});
