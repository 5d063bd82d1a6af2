// Finding a WebGPU adapter. Dawn is loaded only when there may be one.
import type {} from 'webgpu';
import { gpuAddon } from '../../native/gpu.ts';
import { NO_SLURM_GPU, webGpuAllotment, type Allotment } from './allotment.ts';
import { areDriversNamed, hasGpuDeviceFile, loadVulkanLoader, showOnly, withSwiftShader } from './vulkan.ts';

const SOFTWARE_NAMES = /swiftshader|llvmpipe|lavapipe|basic render/i;
/** Its further lines are indented or empty. Our own messages start in lower case. */
const DAWN_MESSAGE = /^(?:Warning|Error): (.*)\n(?:(?: .*)?\n)*/gm;
const INSTALL_DRIVER = `If this machine has a GPU, install its maker's ${process.platform === 'linux' ? 'Vulkan ' : ''}driver.`;

export interface Adapter {
  name: string;
  /** It computes on the CPU, far more slowly than the CPU backend. */
  software: boolean;
  dawn: GPU;
  /** The file of its Vulkan driver, if the system does not list that. */
  driver?: string;
  /** Why it may be somebody else's GPU. */
  withheld?: string;
}

export interface Obstacle {
  problem: string;
  remedy: string;
}

/** Dawn's objects must not outlive the instance that made them, so none is ever collected. */
const instances: GPU[] = [];
let allotment: Allotment | undefined;
let offered: Promise<Adapter | Obstacle> | undefined;
let carried: Promise<Adapter | Obstacle | undefined> | undefined;

/** `hardware` is what `auto` may take: no software adapter, and no GPU that was withheld. */
export async function findAdapter(accepts: 'hardware' | 'any'): Promise<Adapter | undefined> {
  if (accepts === 'hardware' && (allotment ??= webGpuAllotment()).withheld) return undefined;
  const found = await (offered ??= offeredAdapter());
  if ('dawn' in found) return accepts === 'any' || !(found.software || found.withheld) ? found : undefined;
  const software = accepts === 'any' ? await (carried ??= carriedAdapter()) : undefined;
  return software && 'dawn' in software ? software : undefined;
}

/** Why `auto` has no adapter, if it has none. */
export async function findObstacle(): Promise<Obstacle | undefined> {
  await findAdapter('any');
  const [found, software] = [await (offered as Promise<Adapter | Obstacle>), await carried];
  if (software && 'problem' in software) return software;
  if ('problem' in found) return found;
  if (found.withheld) return withholding(found.withheld);
  return found.software ? { problem: 'no driver offers a GPU', remedy: INSTALL_DRIVER } : undefined;
}

function withholding(problem: string): Obstacle {
  const remedy =
    problem === NO_SLURM_GPU
      ? 'Ask Slurm for one, with its gres option. Where Slurm does not manage GPUs, set CUDA_VISIBLE_DEVICES.'
      : 'If the GPU is yours to use, say --device gpu.';
  return { problem, remedy };
}

/** An adapter makes only one device, so a new adapter is requested for each. */
export function requestAdapter(dawn: GPU, hear?: (warnings: string[]) => void): Promise<GPUAdapter | null> {
  return withoutDawnWarnings(() => dawn.requestAdapter({ powerPreference: 'high-performance' }), hear);
}

/** As it opens the drivers, Dawn warns on stderr of each that it passes over, and of limits that mean nothing to us. */
export async function withoutDawnWarnings<T>(open: () => Promise<T>, hear?: (warnings: string[]) => void): Promise<T> {
  gpuAddon().holdStderr();
  try {
    return await open();
  } finally {
    const printed = gpuAddon().releaseStderr();
    const others = process.env.VK_LOADER_DEBUG ? printed : printed.replace(DAWN_MESSAGE, '');
    if (others) process.stderr.write(others);
    hear?.([...printed.matchAll(DAWN_MESSAGE)].map(([, words]) => words.trim()));
  }
}

async function offeredAdapter(): Promise<Adapter | Obstacle> {
  const { uuid, withheld } = (allotment ??= webGpuAllotment());
  if (process.platform === 'linux') {
    if (!hasGpuDeviceFile() && !areDriversNamed()) return { problem: 'no GPU is in /dev', remedy: INSTALL_DRIVER };
    const failure = loadVulkanLoader();
    if (failure) {
      const remedy = 'Install it: the package is libvulkan1 or vulkan-loader.';
      return { problem: `the Vulkan loader does not load (${failure})`, remedy };
    }
  }
  if (uuid) showOnly(uuid);
  const found = await askDawn();
  if ('problem' in found) {
    // The layer would hide a software adapter too.
    if (uuid) showOnly(undefined);
    return found;
  }
  if (found.software) return found;
  // The user may overrule their own variable, but not the scheduler.
  if (withheld === NO_SLURM_GPU) return withholding(withheld);
  const isAstray = uuid && !gpuAddon().hasHidden();
  return { ...found, withheld: isAstray ? 'Vulkan did not load the layer that chooses the GPU' : withheld };
}

/** Gives an obstacle only if Dawn does not load. */
async function carriedAdapter(): Promise<Adapter | Obstacle | undefined> {
  if (process.platform !== 'linux' || areDriversNamed() || loadVulkanLoader()) return undefined;
  const binding = await loadDawn();
  if ('problem' in binding) return binding;
  return withSwiftShader((driver) => askDawn(driver).then((found) => ('dawn' in found ? found : undefined)));
}

function loadDawn(): Promise<{ create(flags: string[]): GPU } | Obstacle> {
  return import('webgpu')
    .then(({ create }) => ({ create }))
    .catch(({ message }: Error) => ({
      problem: `Dawn, the WebGPU engine, does not load (${message.split('\n')[0]})`,
      remedy:
        'Dawn needs glibc 2.34 or macOS 15, or later. An NVIDIA GPU does without it. Run "boxwood setup --cuda" for one.',
    }));
}

async function askDawn(driver?: string): Promise<Adapter | Obstacle> {
  const binding = await loadDawn();
  if ('problem' in binding) return binding;
  const dawn = binding.create([]);
  instances.push(dawn);
  let said = '';
  const info = (await requestAdapter(dawn, (warnings) => (said = complaintsIn(warnings))))?.info;
  if (!info) {
    const gpu = allotment?.uuid ? 'the GPU that this process was given' : 'a GPU';
    return { problem: `no driver offers ${gpu}${said && ` (${said})`}`, remedy: INSTALL_DRIVER };
  }
  const name = info.architecture === 'swiftshader' ? 'SwiftShader' : readableName(info);
  const software = info.isFallbackAdapter || SOFTWARE_NAMES.test(`${name} ${info.description}`);
  return { name, software, dawn, driver };
}

function complaintsIn(warnings: string[]): string {
  return [...new Set(warnings.filter((words) => !words.includes('artificially reduced')))].slice(0, 3).join('; ');
}

/** Dawn gives `nvidia-geforce-rtx-4090`. */
function readableName({ device, vendor, architecture }: GPUAdapterInfo): string {
  return (device || `${vendor} ${architecture}`).replaceAll('-', ' ').trim().toUpperCase();
}
