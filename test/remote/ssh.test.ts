// A window's link through a real sshd, without the window.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { greetingOf } from '../../core/remote/greeting.ts';
import { splitHost } from '../../core/remote/remote-place.ts';
import { SshLink } from '../../core/remote/ssh-link.ts';
import { ensureWindowBundle } from '../../core/setup/window-bundle.js';
import { writeFeatureFolder } from '../support/features.ts';
import { tempFolder } from '../support/files.ts';
import { startSshd } from '../support/sshd.ts';

async function connect(context, { prepare = () => {}, command = undefined, ...options } = {}) {
  const home = tempFolder();
  const sshd = await startSshd(context, home, options);
  const prepared = prepare(sshd);
  vi.stubEnv('PATH', sshd.env.PATH);
  const own = greetingOf(ensureWindowBundle());
  const ssh = new SshLink({ host: 'lab', command }, { own, node: process.execPath, onEvent() {}, onStatus() {} });
  onTestFinished(() => (ssh.close(), vi.unstubAllEnvs()));
  const until = (status) => expect.poll(() => ssh.link.status).toMatchObject(status);
  const ask = async (name, args = {}) => (await ssh.link.call(name, args)).value;
  return { home, sshd, ssh, until, ask, prepared };
}

test('a build and a download outlast the link, and a path is only text', async (context) => {
  const { home, sshd, ssh, until, ask } = await connect(context);
  const name = `it's $(touch ran) "npz"; *`;
  writeFeatureFolder(join(home, name));
  const [sources, out] = [await ssh.resolve([`~/${name}`]), join(home, 'images')];
  await ask('jobs.submit', { operation: 'sample', input: { out: join(home, 'sample'), count: 100 } });
  await ask('jobs.submit', { operation: 'images build', input: { sources, out } });
  sshd.tunnel.cut();
  await until({ state: 'lost' });
  expect(existsSync(out)).toBe(false);
  await expect.poll(() => existsSync(out)).toBe(true);
  sshd.tunnel.mend();
  await expect.poll(async () => (await ask('start')).jobs.map(({ status }) => status)).toEqual(['done', 'done']);
  expect((await runOperation('check', { paths: [out] })).problems).toEqual([]);
  expect(existsSync(join(home, 'ran'))).toBe(false);

  const [result, copy] = [join(home, 'sample/large'), join(tempFolder(), 'copy')];
  const bytes = Buffer.from(Uint32Array.from({ length: 3 << 20 }, (_, index) => Math.imul(index, 0x9e3779b1)).buffer);
  writeFileSync(result, bytes);
  const before = sshd.tunnel.bytes;
  const downloaded = ssh.download(result, copy);
  await expect.poll(() => sshd.tunnel.bytes, { interval: 1 }).toBeGreaterThan(before + (1 << 20));
  sshd.tunnel.cut();
  sshd.tunnel.mend();
  await downloaded;
  expect([readFileSync(copy).equals(bytes), sshd.logins()]).toEqual([true, 3]);

  // Closing the window leaves nothing of a download that was under way.
  const laptop = tempFolder();
  sshd.tunnel.isDeaf = true;
  const abandoned = ssh.download(result, join(laptop, 'copy')).catch(({ code }) => code);
  await expect.poll(() => readdirSync(laptop)).not.toEqual([]);
  ssh.close();
  expect([await abandoned, readdirSync(laptop)]).toEqual(['cancelled', []]);
});

test("ssh's questions come to the window, and a refused login is not tried again unasked", async (context) => {
  const passphrase = `pass 'phrase' $x`;
  const { ssh, until } = await connect(context, { passphrase, prepare: (sshd) => sshd.forgetHostKey() });
  await until({ question: { text: expect.stringContaining('fingerprint'), isSecret: false } });
  ssh.questions.answer('yes');
  await until({ question: { text: expect.stringContaining('passphrase'), isSecret: true } });
  ssh.questions.answer();
  await until({ state: 'failed', message: expect.stringContaining('Permission denied') });
  ssh.link.retry();
  await until({ question: { isSecret: true } });
  ssh.questions.answer(passphrase);
  await until({ state: 'open' });
});

test('it says what to do when Boxwood is absent there, or is another', async (context) => {
  const {
    sshd,
    ssh,
    until,
    prepared: restore,
  } = await connect(context, {
    command: 'boxwood',
    prepare: (sshd) => sshd.replaceBoxwood(),
  });
  await until({
    state: 'failed',
    message: expect.stringContaining('not found on lab'),
    hint: expect.stringContaining('Install'),
  });
  for (const [script, words] of [
    [`echo "error: unknown command 'serve'" >&2; exit 2`, 'lab has an older Boxwood'],
    [`echo 'BOXWOOD-SERVER {"version":"9.0.0","build":"abc"}'; cat`, 'lab has Boxwood 9.0.0 (build abc)'],
    [`echo "error: no compiler" >&2; exit 1`, 'could not start on lab. error: no compiler'],
  ]) {
    sshd.replaceBoxwood(script);
    ssh.link.retry();
    await until({ state: 'failed', message: expect.stringContaining(words) });
  }
  restore();
  ssh.link.retry();
  await until({ state: 'open' });
});

test.for([
  ['me@lab:data/a:b', { host: 'me@lab', path: 'data/a:b' }],
  ['lab:', { host: 'lab', path: '' }],
  ['me@[::1]:/x', { host: 'me@[::1]', path: '/x' }],
  ['./run:1', undefined],
  ['/data/12:30', undefined],
])('%s is read as scp would', ([text, place]) => {
  expect(splitHost(text)).toEqual(place);
});
