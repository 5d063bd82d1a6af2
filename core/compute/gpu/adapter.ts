// Finding a WebGPU adapter. Dawn is loaded only when there may be one.
import type {} from 'webgpu';
import { areDriversNamed, hasGpuDeviceFile, loadVulkanLoader, withSwiftShader } from './vulkan.ts';

const SOFTWARE_NAMES = /swiftshader|llvmpipe|lavapipe|basic render/i;

export interface Adapter {
  name: string;
  /** It computes on the CPU, far more slowly than the CPU backend. */
  software: boolean;
  dawn: GPU;
  /** The file of its Vulkan driver, if the system does not list that. */
  driver?: string;
}

/** Dawn's objects must not outlive the instance that made them, so none is ever collected. */
const instances: GPU[] = [];
let offered: Promise<Adapter | undefined> | undefined;
let carried: Promise<Adapter | undefined> | undefined;

export async function findAdapter(accepts: 'hardware' | 'any'): Promise<Adapter | undefined> {
  const adapter = await (offered ??= offeredAdapter());
  if (accepts === 'hardware') return adapter?.software ? undefined : adapter;
  return adapter ?? (carried ??= carriedAdapter());
}

/** An adapter makes only one device, so a new adapter is requested for each. */
export function requestAdapter(dawn: GPU): Promise<GPUAdapter | null> {
  return dawn.requestAdapter({ powerPreference: 'high-performance' });
}

async function offeredAdapter(): Promise<Adapter | undefined> {
  if (process.platform !== 'linux') return askDawn();
  return (hasGpuDeviceFile() || areDriversNamed()) && loadVulkanLoader() ? askDawn() : undefined;
}

async function carriedAdapter(): Promise<Adapter | undefined> {
  if (process.platform !== 'linux' || areDriversNamed() || !loadVulkanLoader()) return undefined;
  return withSwiftShader(askDawn);
}

async function askDawn(driver?: string): Promise<Adapter | undefined> {
  // Dawn's binary does not load on an old C library, which leaves that machine without an adapter.
  const dawn = (await import('webgpu').catch(() => undefined))?.create([]);
  if (!dawn) return undefined;
  instances.push(dawn);
  const info = (await requestAdapter(dawn))?.info;
  if (!info) return undefined;
  const name = info.architecture === 'swiftshader' ? 'SwiftShader' : readableName(info);
  const software = info.isFallbackAdapter || SOFTWARE_NAMES.test(`${name} ${info.description}`);
  return { name, software, dawn, driver };
}

/** Dawn gives `nvidia-geforce-rtx-4090`. */
function readableName({ device, vendor, architecture }: GPUAdapterInfo): string {
  return (device || `${vendor} ${architecture}`).replaceAll('-', ' ').trim().toUpperCase();
}
