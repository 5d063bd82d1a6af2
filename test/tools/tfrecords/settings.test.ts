import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readSettings } from '../../../core/tools/tfrecords/pipeline/settings.ts';
import { tempFolder } from '../../support/files.ts';

function settingsOf(text) {
  const path = join(tempFolder(), 'settings.yaml');
  writeFileSync(path, text);
  return readSettings(path);
}

test.for(['\n', '\r\n', '\r'])('settings may end their lines with %j', (end) => {
  expect(settingsOf(`global_batch_size: 8${end}file_batch_size: 2${end}`)).toMatchObject({
    global_batch_size: 8,
    file_batch_size: 2,
  });
});

test.for(['features: [a]', 'schema_path:'])('a required setting without a value is named (%s)', (line) => {
  expect(() => settingsOf(`seg_dense_schema:\n  ${line}\n`)).toThrow(/schema_path.*it is missing or empty/);
});
