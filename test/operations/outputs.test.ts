import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeOperation } from '../../core/operations/operation.ts';
import { fullHelp } from '../../core/operations/spec.ts';
import { loadOperations } from '../../core/operations/table.ts';
import { suggestOutputs } from '../../core/workbench/suggest-output.ts';
import { tempFolder } from '../support/files.ts';
import { allOperations, findOperation } from '../support/operations.ts';

test('every job suggests a path for its output', () => {
  const outputs = allOperations()
    .map(describeOperation)
    .flatMap(({ name, mode, fields }) =>
      fields.filter((field) => mode === 'job' && field.name === 'out').map((field) => [name, field.suggest]),
    );
  expect(outputs.length).toBeGreaterThan(15);
  expect(outputs.filter(([, suggest]) => !suggest)).toEqual([]);
});

test('a suggested path is named after the first input, and is free', () => {
  const folder = tempFolder();
  const spec = describeOperation(findOperation('vectors import'));
  const input = { [spec.fields[0].name]: ['/data/a$&b.npy'] };
  expect(suggestOutputs(spec, input, folder)).toEqual({ out: join(folder, 'stores/a$&b') });
  mkdirSync(join(folder, 'stores/a$&b'), { recursive: true });
  expect(suggestOutputs(spec, input, folder)).toEqual({ out: join(folder, 'stores/a$&b-2') });
  expect(suggestOutputs(spec, {}, folder)).toEqual({ out: join(folder, 'stores/untitled') });
});

test('a command loads only its own group of operations', async () => {
  for (const { name } of allOperations().filter((operation) => operation.mode !== 'lookup')) {
    const names = (await loadOperations(name.split(' ')[0])).map((operation) => operation.name);
    expect(names).toContain(name);
    expect(names.length, name).toBeLessThan(allOperations().length);
  }
});

test('a default that is only words is data for the form, and part of the help', () => {
  const [threads] = describeOperation(findOperation('check')).fields.filter(({ name }) => name === 'threads');
  expect(threads).toMatchObject({ help: 'Threads to use', defaultText: 'all cores' });
  expect(fullHelp(threads)).toBe('Threads to use (default: all cores)');
});
