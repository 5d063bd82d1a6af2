// The other kinds of LMDB that py-lmdb writes.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';

test('each is described truly, or refused with a remedy that works', async (context) => {
  const folder = tempFolder();
  python(context, 'loader')(
    `
    import lmdb, os
    os.chdir(args["folder"])
    def fill(environment, count, name=None):
        with environment.begin(db=environment.open_db(name), write=True) as transaction:
            for number in range(count): transaction.put(b"k%d" % number, b"value")
        return environment
    def copy(environment, path, name=None):
        with environment.begin(db=environment.open_db(name)) as old, lmdb.open(path, lib_version=0).begin(write=True) as new:
            new.cursor().putmulti(old.cursor())
    fill(lmdb.open("file", subdir=False), 3)
    named = fill(fill(lmdb.open("named", max_dbs=2), 500, b"train"), 20, b"val")
    copy(named, "named copy", b"val")
    os.mkdir("images")
    fill(fill(lmdb.open("images/all", max_dbs=1), 7, b"features"), 0)
    copy(fill(lmdb.open("newer", lib_version=1), 4), "newer copy")
    fill(lmdb.open("newer file", subdir=False, lib_version=1), 4)`,
    { folder },
  );
  const inspect = (name, key) => runOperation('inspect', { path: join(folder, name), key });
  const build = (name) => runOperation('images build', { sources: [join(folder, name)], out: join(folder, 'out') });
  expect(await inspect('file')).toMatchObject({ kind: 'lmdb', count: 3 });

  const named = await inspect('named');
  expect(named).toMatchObject({ kind: 'lmdb', count: 520 });
  expect(JSON.stringify(named)).toContain('train (500), val (20)');
  for (const refused of [() => inspect('named', 'k1'), () => build('named'), () => inspect('images')])
    expect(await failureOf(refused())).toMatchObject({
      code: 'unsupported-format',
      message: expect.stringMatching(/named databases, such as "(train|features)"/),
      hint: expect.stringContaining('open_db'),
    });
  expect(await inspect('named copy')).toMatchObject({ count: 20 });

  for (const refused of [() => inspect('newer'), () => inspect('newer file'), () => build('newer')])
    expect(await failureOf(refused())).toMatchObject({
      code: 'unsupported-format',
      message: expect.stringContaining('data format 3'),
      hint: expect.stringContaining('lib_version=0'),
    });
  expect(await inspect('newer copy')).toMatchObject({ count: 4 });
});
