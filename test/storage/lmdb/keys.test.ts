import { expect, test } from 'vitest';
import { writeLargeValueLmdb } from '../../../core/storage/lmdb/lmdb-large-values.ts';
import { writeLmdb } from '../../../core/storage/lmdb/lmdb-writer.ts';
import { tempFolder } from '../../support/files.ts';

test.for([writeLmdb, writeLargeValueLmdb])('writer %# checks keys that are given as bytes', async (write) => {
  const put = (length) => write(tempFolder(), (writer) => writer.put(Buffer.alloc(length, 0xff), Buffer.from('x')));
  await put(511);
  await expect(put(512)).rejects.toMatchObject({ code: 'bad-key', reason: expect.stringContaining('512 bytes') });
  await expect(put(0)).rejects.toMatchObject({ code: 'bad-key', reason: 'the key is empty' });
});
