// Runs targets in a process under a memory cap, and outlives its crashes and hangs.
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { spawnCapped } from './capped.ts';

const MEMORY_CAP_MIB = 2048;

export class Fuzzer {
  #folder = mkdtempSync(join(tmpdir(), 'boxwood-fuzz-'));
  #notePath = join(this.#folder, 'note');
  #options;
  #child;
  #stderr = '';

  /** A case that takes `patience` seconds has hung. Failing inputs are copied into `keepIn`. */
  constructor(options) {
    this.#options = options;
  }

  /** Case n has the seed `seed + n`, and depends on no other. It stops after `cases`, or `seconds`. */
  async run(name, { seed, cases, seconds }) {
    const result = { read: 0, refused: 0, failed: 0, findings: [] };
    const deadline = Date.now() + 1000 * (seconds ?? Infinity);
    const report = ({ file, ...finding }) => {
      const replay = `npm run fuzz -- ${name} --seed ${finding.seed} --cases 1`;
      result.findings.push({ ...finding, replay, input: file && this.#keep(file, `${name}-${finding.seed}`) });
    };
    for (let next = seed; next < seed + cases && Date.now() < deadline;) {
      const job = { name, seed: next, cases: seed + cases - next, seconds: seconds && (deadline - Date.now()) / 1000 };
      const { tally, fatal } = await this.#runJob(job, report);
      for (const outcome in tally) result[outcome] += tally[outcome];
      if (!fatal) break;
      report(fatal);
      result.failed++;
      if (!tally) break;
      next = fatal.seed + 1;
    }
    return result;
  }

  async close() {
    const child = this.#child;
    if (child) await new Promise((closed) => child.once('close', closed).kill('SIGKILL'));
    rmSync(this.#folder, { recursive: true, force: true });
  }

  #keep(file, label) {
    const { keepIn } = this.#options;
    if (!keepIn) return undefined;
    mkdirSync(keepIn, { recursive: true });
    const copy = join(keepIn, `${label}-${basename(file)}`);
    copyFileSync(file, copy);
    return copy;
  }

  #start() {
    const worker = join(import.meta.dirname, 'worker.ts');
    const child = spawnCapped(MEMORY_CAP_MIB, ['--expose-gc', worker, this.#folder, this.#notePath], {
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      env: { ...process.env, BOXWOOD_DATA: join(this.#folder, 'data') },
    });
    child.stderr.on('data', (text) => (this.#stderr += text));
    return child.once('close', () => (this.#child = undefined));
  }

  #runJob(job, report) {
    writeFileSync(this.#notePath, '');
    this.#stderr = '';
    const child = (this.#child ??= this.#start());
    const { patience } = this.#options;
    return new Promise((resolve) => {
      let [lastNote, stillSeconds] = ['', 0];
      const watchdog = setInterval(() => {
        const note = readFileSync(this.#notePath, 'utf8');
        [lastNote, stillSeconds] = [note, note !== '' && note === lastNote ? stillSeconds + 1 : 0];
        if (stillSeconds >= patience) child.kill('SIGKILL');
      }, 1000);
      const finish = (value) => {
        clearInterval(watchdog);
        child.off('message', onMessage).off('close', onClose);
        resolve(value);
      };
      const onMessage = ({ finding, tally }) => {
        if (tally) return finish({ tally });
        report(finding);
        child.send({});
      };
      const onClose = (status, signal) => {
        const note = readFileSync(this.#notePath, 'utf8');
        if (!note)
          return finish({ fatal: { seed: job.seed, detail: `Its samples fail:\n${this.#stderr.slice(0, 1000)}` } });
        const { tally, ...where } = JSON.parse(note);
        const crash = `It crashed (${signal ?? `status ${status}`})\n${this.#stderr.trim().slice(0, 1500)}`;
        const detail = stillSeconds >= patience ? `It hung for ${patience} s` : crash;
        finish({ tally, fatal: { ...where, detail } });
      };
      child.on('message', onMessage).on('close', onClose).send(job);
    });
  }
}
