// Which of a machine's GPUs this process was given. CUDA obeys CUDA_VISIBLE_DEVICES by itself, but knows nothing of
// ranks or of a Slurm job without GPUs. Vulkan knows none of the three.
import { spawnSync } from 'node:child_process';
import { localRank, type Variables } from '../../base/threads/node-share.ts';

const QUERY = ['--query-gpu=name,driver_version,compute_cap,uuid', '--format=csv,noheader'];
/** What CUDA_VISIBLE_DEVICES is to AMD's and Intel's GPUs. */
const OTHER_MASKS = ['ROCR_VISIBLE_DEVICES', 'HIP_VISIBLE_DEVICES', 'ZE_AFFINITY_MASK'];
export const NO_SLURM_GPU = 'this Slurm job has no GPU';

export interface NvidiaGpu {
  name: string;
  driver: string;
  capability: number;
  uuid: string;
}

let listed: NvidiaGpu[] | undefined;

/** In the order of the PCI bus. Those that a cgroup or a container withholds are not among them. */
export function nvidiaGpus(): NvidiaGpu[] {
  if (listed) return listed;
  const { status, stdout } = spawnSync('nvidia-smi', QUERY, { encoding: 'utf8' });
  const rows = status === 0 ? stdout.split('\n').map((line) => line.split(', ')) : [];
  return (listed = rows.flatMap(([name, driver, capability, uuid]) =>
    uuid ? [{ name, driver, capability: Number(capability), uuid }] : [],
  ));
}

/** `--rank` stands in for a launcher's variables. It is kept in the environment, which worker threads inherit. */
export function noteRank(rank: number): void {
  process.env.BOXWOOD_RANK = String(rank);
}

function rankOf(variables: Variables): number | undefined {
  const overall = Number(variables.BOXWOOD_RANK ?? (Number(variables.WORLD_SIZE) > 1 ? variables.RANK : undefined));
  return localRank(variables) ?? (Number.isInteger(overall) && overall >= 0 ? overall : undefined);
}

/** A rank takes one, in turn. A process that is alone takes them all. */
export function shareOf<Gpu>(gpus: Gpu[], variables: Variables = process.env): Gpu[] {
  const rank = rankOf(variables);
  return rank === undefined || gpus.length === 0 ? gpus : [gpus[rank % gpus.length]];
}

/** Why this process may use no GPU at all, if that is so. */
export function whyNoGpu(variables: Variables = process.env, list = nvidiaGpus): string | undefined {
  const { CUDA_VISIBLE_DEVICES: mask, SLURM_JOB_ID, SLURM_STEP_GPUS, SLURM_JOB_GPUS } = variables;
  if (mask !== undefined && entriesOf(mask).length > 0) return undefined;
  const granted = SLURM_STEP_GPUS || SLURM_JOB_GPUS;
  if (SLURM_JOB_ID && !granted) return NO_SLURM_GPU;
  if (mask !== undefined) return 'CUDA_VISIBLE_DEVICES hides every GPU';
  if (!SLURM_JOB_ID || !granted || granted.split(',').length >= list().length) return undefined;
  return 'this Slurm job has only some of the GPUs, and CUDA_VISIBLE_DEVICES does not say which';
}

/** CUDA reads the list up to the first entry that it does not understand, such as -1 or Slurm's NoDevFiles. */
function entriesOf(mask: string): string[] {
  const entries = mask.split(',').map((entry) => entry.trim());
  const end = entries.findIndex((entry) => !/^(\d+$|GPU-|MIG-)/.test(entry));
  return end < 0 ? entries : entries.slice(0, end);
}

/** As CUDA numbers them. Undefined stands for one that cannot be told from outside CUDA. */
export function visibleGpus(gpus: NvidiaGpu[], variables: Variables): (NvidiaGpu | undefined)[] {
  const { CUDA_VISIBLE_DEVICES: mask, CUDA_DEVICE_ORDER } = variables;
  // Otherwise CUDA puts what it takes for the fastest first.
  const isInBusOrder = CUDA_DEVICE_ORDER === 'PCI_BUS_ID' || gpus.every(({ name }) => name === gpus[0].name);
  const visible = [];
  for (const entry of mask === undefined ? gpus.map((_, index) => String(index)) : entriesOf(mask)) {
    const gpu = /^\d/.test(entry) ? gpus.at(Number(entry)) : gpus.find(({ uuid }) => uuid.startsWith(entry));
    if (!gpu && !entry.startsWith('MIG-')) break;
    visible.push(isInBusOrder || entry.startsWith('GPU-') ? gpu : undefined);
  }
  return visible;
}

export interface Allotment {
  /** Of the one GPU to use. Without it and without `withheld`, any will do. */
  uuid?: string;
  /** Why the GPU that WebGPU would take may be somebody else's. */
  withheld?: string;
}

export function webGpuAllotment(
  variables: Variables = process.env,
  list = nvidiaGpus,
  platform = process.platform,
): Allotment {
  const withheld = whyNoGpu(variables, list);
  if (withheld || platform !== 'linux') return { withheld };
  const mask = ['CUDA_VISIBLE_DEVICES', ...OTHER_MASKS].find((name) => variables[name] !== undefined);
  if (!mask && rankOf(variables) === undefined && !variables.SLURM_JOB_ID) return {};
  const gpus = list();
  if (gpus.length === 0) {
    const limit = mask ?? (variables.SLURM_JOB_ID && 'Slurm');
    return limit ? { withheld: `only nvidia-smi could tell which GPU ${limit} allows, and it lists none` } : {};
  }
  const visible = visibleGpus(gpus, variables);
  if (visible.length === 0) return { withheld: 'CUDA_VISIBLE_DEVICES names no GPU of this machine' };
  const isPart = /MIG-/.test(variables.CUDA_VISIBLE_DEVICES ?? '');
  if (isPart) return { withheld: 'CUDA_VISIBLE_DEVICES names a MIG instance, which WebGPU cannot use' };
  if (gpus.length === 1) return {};
  const [gpu] = shareOf(visible.length === gpus.length && visible.includes(undefined) ? gpus : visible, variables);
  if (gpu) return { uuid: gpu.uuid };
  return { withheld: 'the GPUs differ, so the numbers in CUDA_VISIBLE_DEVICES need CUDA_DEVICE_ORDER=PCI_BUS_ID' };
}
