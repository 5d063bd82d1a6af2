// Submits Boxwood commands as a chain of Slurm jobs, and follows them to the end.
import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Context } from '../../base/context.ts';
import { at, BoxwoodError, type ErrorData } from '../../base/errors.ts';
import { makeFolders } from '../../base/files.ts';
import { findProgram } from '../../setup/places.js';
import type { FolderLayout } from '../../storage/layouts.ts';
import { clearUp, removeOwnEntries } from '../../storage/remove-own.ts';

export interface SlurmStage {
  /** A word for the job's name and its logs. */
  name: string;
  /** A shell command that prints one JSON document. */
  command: string;
  /** Makes it an array job, whose tasks find their number in SLURM_ARRAY_TASK_ID. */
  tasks?: number;
}

export interface Submission {
  /** The scripts and logs go in a folder beside this, which the nodes must share. It is kept only after a failure. */
  beside: string;
  stages: SlurmStage[];
  /** Further options for sbatch, such as `--partition=gpu`. */
  sbatch?: string[];
}

interface SlurmJob extends SlurmStage {
  id: string;
  /** Absent for the local one. Each cluster has its own job numbers. */
  cluster?: string;
}

const POLL_MS = { first: 250, longest: 10_000 };
/** A controller that is restarting answers again soon; the jobs run on meanwhile. */
const FAILED_POLLS_BORNE = 20;
/** How long a file that a node wrote may take to show on a network file system. */
const OUTPUT_DELAY_MS = 3000;
const LOG_LINES_SHOWN = 5;
/** People set these to filter what the two programs act on, which could hide our jobs from them. */
const FILTER_VARIABLE = /^(SQUEUE|SCANCEL)_/;
const RANK_VARIABLES = 'RANK WORLD_SIZE LOCAL_RANK LOCAL_WORLD_SIZE SLURM_STEP_NUM_TASKS SLURM_STEP_TASKS_PER_NODE';

/** Each stage starts when all of the one before has succeeded. Returns what the last one printed. */
export async function runOnSlurm({ beside, stages, sbatch = [] }: Submission, context: Context): Promise<unknown> {
  if (!findProgram('sbatch')) {
    throw new BoxwoodError(
      'unavailable',
      'sbatch is not on PATH',
      {},
      { hint: "Use --slurm on a cluster's login node." },
    );
  }
  const folder = at({ path: beside }, () => {
    makeFolders(dirname(beside));
    return mkdtempSync(join(dirname(beside), `${basename(beside)}.slurm-`));
  });
  const jobs: SlurmJob[] = [];
  let keepsLogs = false;
  try {
    for (const stage of stages) jobs.push(await submit(stage, folder, sbatch, jobs.at(-1)));
    keepsLogs = true;
    let printed: unknown;
    for (const job of jobs) printed = await follow(job, folder, context);
    keepsLogs = false;
    return printed;
  } catch (error) {
    if (jobs.length > 0)
      await slurm('scancel', [...onClusterOf(jobs[0]), ...jobs.map(({ id }) => id)]).catch(({ message }: Error) =>
        context.warn(message),
      );
    throw error;
  } finally {
    if (!keepsLogs || context.signal.aborted)
      clearUp(folder, context, () => removeOwnEntries(folder, layoutOfJobs(stages)));
  }
}

/** Jobs run in the folder, so it may also hold files that people asked for, as with `--sbatch=--error=FILE`. */
function layoutOfJobs(stages: SlurmStage[]): FolderLayout {
  const entries = stages.flatMap(({ name }) => [`${name}.sh`, new RegExp(`^${name}-\\d+\\.(json|log)$`)]);
  return { title: 'the scripts and logs of Slurm jobs', entries };
}

async function slurm(program: string, args: string[], cwd?: string): Promise<string> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !FILTER_VARIABLE.test(name)));
  try {
    return (await promisify(execFile)(program, args, { cwd, env })).stdout.trim();
  } catch (cause) {
    const { stderr, message } = cause as Error & { stderr?: string };
    const hint = 'Options for the jobs go in --sbatch, such as --sbatch=--partition=NAME.';
    throw new BoxwoodError('cluster-failed', stderr?.trim() || message, {}, { hint, cause });
  }
}

function onClusterOf({ cluster }: SlurmJob): string[] {
  return cluster ? [`--clusters=${cluster}`] : [];
}

function titleOf({ id, cluster }: SlurmJob): string {
  return `Slurm job ${id}${cluster ? ` on ${cluster}` : ''}`;
}

async function submit(stage: SlurmStage, folder: string, options: string[], after?: SlurmJob): Promise<SlurmJob> {
  const { name, command, tasks } = stage;
  // Jobs start in the folder, so no path has to pass through sbatch's own % patterns.
  const output = `${name}-${tasks ? '$SLURM_ARRAY_TASK_ID' : 0}.json`;
  // A job is one process, whatever launched the command that submitted it.
  const script = `#!/bin/sh\nunset ${RANK_VARIABLES}\nexec ${command} > "${output}"\n`;
  writeFileSync(join(folder, `${name}.sh`), script);
  const own = [`--chdir=${folder}`, `--output=${name}-${tasks ? '%a' : 0}.log`, '--parsable'];
  if (tasks) own.push(`--array=0-${tasks - 1}`);
  // Given several clusters, sbatch would choose again, and the number would mean another job there.
  if (after) own.push(...onClusterOf(after), `--dependency=afterok:${after.id}`, '--kill-on-invalid-dep=yes');
  const printed = await slurm('sbatch', [`--job-name=boxwood-${name}`, ...options, ...own, `${name}.sh`], folder);
  const [, id, cluster] = /^(\d+)(?:;(\S+))?$/m.exec(printed) ?? [];
  if (id) return { ...stage, id, cluster };
  throw new BoxwoodError('cluster-failed', `sbatch gave no job number${printed && `: ${printed}`}`);
}

/** Waits until no task is in the queue, so that the others finish their share even when one has failed. */
async function follow(job: SlurmJob, folder: string, context: Context): Promise<unknown> {
  const total = job.tasks ?? 1;
  for (let wait = POLL_MS.first, failures = 0; ; wait = Math.min(POLL_MS.longest, wait * 1.1)) {
    try {
      const queued = await queuedTasks(job);
      if (queued.length === 0) break;
      const state = queued.some((task) => !task.startsWith('PENDING')) ? 'running' : queued[0].toLowerCase();
      context.progress({
        stage: `${titleOf(job)}, ${job.name}: ${state}`,
        done: total - queued.length,
        total,
        unit: 'tasks',
      });
      failures = 0;
    } catch (error) {
      if (++failures > FAILED_POLLS_BORNE) throw error;
    }
    await setTimeout(wait, undefined, { signal: context.signal });
  }
  const outputs = (): (Printed | undefined)[] => {
    // NFS remembers for up to a minute that a file was absent, unless its folder is opened.
    readdirSync(folder);
    return Array.from({ length: total }, (_, task) => printedBy(join(folder, `${job.name}-${task}.json`)));
  };
  if (outputs().includes(undefined)) await setTimeout(OUTPUT_DELAY_MS, undefined, { signal: context.signal });
  const printed = outputs();
  const failed = printed.flatMap((output, task) => (!output || output.error ? [task] : []));
  if (failed.length > 0) throw failure(job, failed, printed[failed[0]]?.error, folder);
  const warnings = printed.flatMap((_, task) =>
    logOf(job, task, folder).filter((line) => line.startsWith('warning: ')),
  );
  for (const line of new Set(warnings)) context.warn(line.slice('warning: '.length));
  return printed[0];
}

async function queuedTasks(job: SlurmJob): Promise<string[]> {
  const args = [...onClusterOf(job), '--noheader', '--array', `--jobs=${job.id}`, '--format=%T (%r)'];
  try {
    // With --clusters or SLURM_CLUSTERS, a line may name the cluster.
    return (await slurm('squeue', args)).split('\n').filter((line) => line && !line.startsWith('CLUSTER: '));
  } catch (error) {
    // Slurm forgets a job some minutes after its end.
    if (/Invalid job id/.test((error as Error).message)) return [];
    throw error;
  }
}

interface Printed {
  error?: Pick<ErrorData, 'code' | 'message'> & Partial<ErrorData>;
}

function printedBy(path: string): Printed | undefined {
  try {
    return JSON.parse(readFileSync(path, 'utf8')) as Printed;
  } catch {
    return undefined;
  }
}

function logOf({ name }: SlurmJob, task: number, folder: string): string[] {
  const path = join(folder, `${name}-${task}.log`);
  return existsSync(path) ? readFileSync(path, 'utf8').trim().split('\n') : [];
}

/** A task's own error keeps its code and place. One that was killed or cancelled is known only by its log. */
function failure(job: SlurmJob, tasks: number[], error: Printed['error'], folder: string): BoxwoodError {
  const which = `${titleOf(job)} (${job.name}${job.tasks ? `, task ${tasks.join(', ')} of ${job.tasks}` : ''})`;
  const hint = `${which} failed; its logs are in ${folder}. The same command again keeps any finished blocks.`;
  if (error && error.code !== 'cancelled') {
    const reason = error.message.slice(new BoxwoodError(error.code, '', error.place).message.length);
    return new BoxwoodError(error.code, reason, error.place, { hint: [error.hint, hint].filter(Boolean).join('\n') });
  }
  const log = logOf(job, tasks[0], folder).slice(-LOG_LINES_SHOWN).join('\n');
  return new BoxwoodError('cluster-failed', `${which} ended without a result${log && `:\n${log}`}`, {}, { hint });
}
