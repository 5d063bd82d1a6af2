// A real sshd on loopback, with keys of its own. The client's config calls it "lab", and reaches it through a tunnel
// that tests can cut.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { shellQuote } from '../../core/operations/spec.ts';
import { findProgram } from '../../core/setup/places.js';
import { launcher } from './cli.ts';
import { need } from './prerequisites.ts';
import { freePort, homeIn, startTunnel } from './server.ts';

const SSHD = findProgram('sshd') ?? ['/usr/sbin/sshd'].find(existsSync);

function writeScript(path, lines) {
  writeFileSync(path, `#!/bin/sh\n${lines}\n`, { mode: 0o755 });
}

/** The user's home there is `home`. `env` is for the client: ssh finds its config only in the real home. */
export async function startSshd(context, home, { passphrase = '', jumps = false } = {}) {
  need(context, SSHD && findProgram('ssh'), 'OpenSSH is not installed');
  // Short, since sockets go there.
  const folder = mkdtempSync(join(tmpdir(), 'ssh-'));
  const at = (name) => join(folder, name);
  for (const [name, phrase] of Object.entries({ host: '', user: passphrase }))
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-a', '1', '-N', phrase, '-f', at(name)]);
  for (const name of ['near', 'far']) mkdirSync(at(name));
  // Debian's sshd wants it when root runs it, and only its service makes it.
  if (process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true });

  const { PATH, BOXWOOD_HOME = '' } = process.env;
  const there = { ...homeIn(home), BOXWOOD_HOME, TMPDIR: folder };
  const settings = Object.entries({ ...there, PATH: `${at('far')}:/usr/bin:/bin` }).map((pair) =>
    shellQuote(pair.join('=')),
  );
  writeScript(
    at('login'),
    `echo "Welcome to the lab"\ncd ${shellQuote(home)}\nexec env ${settings.join(' ')} sh -c "$SSH_ORIGINAL_COMMAND"`,
  );
  writeScript(
    at('far/boxwood'),
    `PATH=${shellQuote(PATH)} exec ${[process.execPath, launcher].map(shellQuote).join(' ')} "$@"`,
  );
  const real = readFileSync(at('far/boxwood'));
  const port = await freePort();
  const config = [
    ...[`ListenAddress 127.0.0.1:${port}`, `HostKey ${at('host')}`, `AuthorizedKeysFile ${at('user.pub')}`],
    ...['StrictModes no', 'PasswordAuthentication no', 'KbdInteractiveAuthentication no', 'PidFile none'],
    // As on many clusters.
    ...[jumps ? `PermitOpen 127.0.0.1:${port}` : 'DisableForwarding yes', `ForceCommand ${at('login')}`],
  ];
  writeFileSync(at('sshd_config'), config.join('\n'));
  const sshd = spawn(SSHD, ['-D', '-e', '-f', at('sshd_config')]);
  let log = '';
  sshd.stderr.on('data', (text) => (log += text));
  onTestFinished(async () => {
    if (sshd.kill()) await once(sshd, 'exit');
    // The server in the background.
    const pattern = `serve --socket ${folder}/`;
    spawnSync('pkill', ['-f', pattern]);
    while (spawnSync('pgrep', ['-f', pattern]).status === 0) await new Promise((resume) => setTimeout(resume, 50));
    rmSync(folder, { recursive: true, force: true });
  });
  await expect.poll(() => log).toContain('Server listening');

  const tunnel = await startTunnel(port, onTestFinished);
  writeFileSync(at('known'), `lab ${readFileSync(at('host.pub'))}`);
  const client = [
    // It is its own jump host.
    ...(jumps ? ['Host lab', 'ProxyJump gate', `Port ${port}`] : []),
    ...['Host lab gate', 'HostName 127.0.0.1', `Port ${tunnel.port}`, 'HostKeyAlias lab', `IdentityFile ${at('user')}`],
    ...['IdentitiesOnly yes', 'IdentityAgent none', `UserKnownHostsFile ${at('known')}`],
    // As people set it for their terminals.
    ...['Host lab', 'RequestTTY force', 'RemoteCommand tmux attach'],
  ];
  writeFileSync(at('config'), client.join('\n'));
  writeScript(at('near/ssh'), `exec ${findProgram('ssh')} -F ${at('config')} "$@"`);
  return {
    env: { PATH: `${at('near')}:${PATH}` },
    tunnel,
    logins: () => log.match(/Accepted publickey/g)?.length ?? 0,
    forgetHostKey: () => rmSync(at('known')),
    /** Puts a script in the place of Boxwood there, or nothing. Returns what undoes it. */
    replaceBoxwood(lines) {
      if (lines) writeScript(at('far/boxwood'), lines);
      else rmSync(at('far/boxwood'));
      return () => writeFileSync(at('far/boxwood'), real, { mode: 0o755 });
    },
  };
}
