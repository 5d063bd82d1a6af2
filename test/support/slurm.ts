// A one-node Slurm cluster of its own, on loopback, with its own munge key and socket.
import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { findProgram } from '../../core/setup/places.js';
import { tempFolder } from './files.ts';
import { need } from './prerequisites.ts';
import { freePort } from './server.ts';

const daemon = (name) => findProgram(name) ?? [`/usr/sbin/${name}`].find(existsSync);

/** Until the test ends, sbatch and the rest talk to this cluster. */
export async function startSlurm(context) {
  need(context, ['munged', 'slurmctld', 'slurmd', 'sbatch'].every(daemon), 'slurm-wlm and munge are not installed');
  const folder = tempFolder();
  chmodSync(folder, 0o755);
  const at = (name) => join(folder, name);
  for (const name of ['state', 'spool']) mkdirSync(at(name));
  writeFileSync(at('key'), randomBytes(128), { mode: 0o600 });
  const { username } = userInfo();
  const settings = `
    ClusterName=test
    SlurmctldHost=localhost(127.0.0.1)
    SlurmctldPort=${await freePort()}
    SlurmdPort=${await freePort()}
    CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
    SlurmUser=${username}
    SlurmdUser=${username}
    AuthInfo=socket=${at('socket')}
    StateSaveLocation=${at('state')}
    SlurmdSpoolDir=${at('spool')}
    SlurmctldPidFile=${at('slurmctld.pid')}
    SlurmdPidFile=${at('slurmd.pid')}
    ProctrackType=proctrack/linuxproc
    TaskPlugin=task/none
    MpiDefault=none
    SelectType=select/cons_tres
    SelectTypeParameters=CR_CPU
    SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
    SlurmdParameters=config_overrides
    NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=4
    PartitionName=test Nodes=node Default=YES State=UP`;
  writeFileSync(at('slurm.conf'), `${settings.replace(/^\s+/gm, '')}\n`);
  vi.stubEnv('SLURM_CONF', at('slurm.conf'));

  const children = [];
  onTestFinished(async () => {
    for (const child of children.reverse()) if (child.exitCode === null && child.kill()) await once(child, 'exit');
    vi.unstubAllEnvs();
  });
  const start = (name, ...args) => children.push(spawn(daemon(name), args, { stdio: 'ignore' }));
  const files = ['socket', 'key-file', 'pid-file', 'seed-file'].map((flag) => `--${flag}=${at(flag.split('-')[0])}`);
  start('munged', '--foreground', '--force', ...files);
  await vi.waitUntil(() => existsSync(at('socket')), { timeout: 20_000 });
  start('slurmctld', '-D');
  start('slurmd', '-D', '-N', 'node');
  await vi.waitUntil(() => /^idle$/m.test(execFileSync('sinfo', ['-h', '-o', '%T'], { encoding: 'utf8' })), {
    timeout: 40_000,
    interval: 250,
  });
}
