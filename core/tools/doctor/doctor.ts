import { availableParallelism, cpus, totalmem } from 'node:os';
import { usableMemory } from '../../base/memory.ts';
import { threadCount } from '../../base/threads/pool.ts';
import { VERSION } from '../../base/version.ts';
import { counted, formatBytes } from '../../base/wording.ts';
import { kernels } from '../../native/kernels.ts';
import { hasDisplay } from '../../setup/display.js';
import { installedElectronVersion } from '../../setup/electron.js';
import { cacheFolder, dataFolder, isApp } from '../../setup/places.js';
import { ensureRuntime } from '../../setup/runtime.js';
import { compilerInstallLine, GET_CONDA, glibcLoss } from '../../setup/system.js';
import { condaForCompiler, findCompiler } from '../../setup/toolchain.js';
import { openSqlite } from '../../storage/sqlite.ts';
import type { Check } from './check.ts';
import { checkFaiss } from './faiss.ts';
import { examineGpus, type GpuDevice } from './gpus.ts';

export interface Report {
  version: string;
  engine: string;
  simd: string;
  devices: ({ type: 'cpu'; name: string } | GpuDevice)[];
  checks: Check[];
}

export async function examineMachine(): Promise<Report> {
  const { simd } = kernels();
  const cpu = cpus().at(0)?.model.trim() ?? process.arch;
  const share = threadCount() < availableParallelism() ? ` (${threadCount()} for this process)` : '';
  const limit = usableMemory() < totalmem() ? ` (${formatBytes(usableMemory())} for this process)` : '';
  const resources = `${counted(availableParallelism(), 'core')}${share}, ${formatBytes(totalmem())}${limit}, SIMD level ${simd}`;
  const faiss = checkFaiss();
  const gpus = await examineGpus();
  const checks: Check[] = [
    checkRuntime(),
    checkCompiler(),
    faiss.check,
    checkSqlite(),
    ...checkCLibrary(),
    checkWindow(),
    { name: 'CPU', status: 'ok', detail: `${cpu}, ${resources}` },
    ...gpus.checks,
    { name: 'Folders', status: 'ok', detail: `cache ${cacheFolder()}, data ${dataFolder()}` },
  ];
  return {
    version: VERSION,
    engine: faiss.engine,
    simd,
    devices: [{ type: 'cpu', name: cpu }, ...gpus.devices],
    checks,
  };
}

function checkRuntime(): Check {
  const name = 'Runtime';
  const node = `Node ${process.versions.node}`;
  if (ensureRuntime().prefix) return { name, status: 'ok', detail: `${node} with libdeflate, from conda-forge` };
  return {
    name,
    status: 'warning',
    detail: `${node}, without conda: zlib stands in for libdeflate, so image DBs build more slowly`,
    remedy: `Install micromamba, and the next command sets up the rest: ${GET_CONDA}`,
  };
}

function checkCompiler(): Check {
  const name = 'Compiler';
  const compiler = findCompiler();
  if (compiler) return { name, status: 'ok', detail: compiler };
  if (isApp) return { name, status: 'ok', detail: 'None is needed: the app carries its engine' };
  if (condaForCompiler()) return { name, status: 'ok', detail: 'conda supplies one when it is next needed' };
  const remedy = `Name g++ 11 or clang 16, or later, in CXX, or run: ${compilerInstallLine() ?? GET_CONDA}`;
  return { name, status: 'warning', detail: 'None found; the next version of Boxwood will need one', remedy };
}

function checkCLibrary(): Check[] {
  const loss = glibcLoss();
  return loss ? [{ name: 'C library', status: 'warning', ...loss }] : [];
}

function checkSqlite(): Check {
  const name = 'SQLite';
  try {
    openSqlite(':memory:').close();
    return { name, status: 'ok', detail: 'It holds datasets and the catalog' };
  } catch (error) {
    const detail = `Datasets and the window cannot work, because it does not load (${(error as Error).message.split('\n')[0]})`;
    return { name, status: 'warning', detail, remedy: 'Run set-up again on this machine, which compiles it.' };
  }
}

function checkWindow(): Check {
  const name = 'Window';
  const version = installedElectronVersion();
  const electron = version ? `Electron ${version}` : 'Electron is installed when the window first opens';
  if (hasDisplay()) return { name, status: 'ok', detail: electron };
  const remedy =
    'Use a desktop session or "ssh -X". With xvfb, "boxwood open PATH --screenshot FILE.png" needs neither.';
  return { name, status: 'warning', detail: `No display. ${electron}`, remedy };
}
