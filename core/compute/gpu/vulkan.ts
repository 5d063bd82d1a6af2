// On Linux, Dawn needs a Vulkan loader and a driver. Electron and Chromium carry a loader, and SwiftShader as a driver.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { gpuAddon } from '../../native/gpu.ts';
import { installedElectronFolder } from '../../setup/electron.js';
import { packageRoot } from '../../setup/places.js';
import { preloadLibrary } from './shared-library.ts';

const LOADER = 'libvulkan.so.1';
const LAYER = 'VK_LAYER_BOXWOOD_one_gpu';
const SWIFTSHADER = 'vk_swiftshader_icd.json';
const DEVICE_FILES = ['/dev/dri', '/dev/nvidiactl', '/dev/dxg'];
const BROWSER_FOLDERS = [
  '/usr/lib/chromium',
  '/usr/lib64/chromium',
  '/usr/lib/chromium-browser',
  '/usr/lib64/chromium-browser',
  '/opt/google/chrome',
  '/opt/microsoft/msedge',
];

function carriedFiles(name: string): string[] {
  return [...BROWSER_FOLDERS, installedElectronFolder()]
    .filter((folder) => folder !== undefined)
    .map((folder) => join(folder, name))
    .filter((path) => existsSync(path));
}

/** Whether the user has named the drivers. No others are then tried. */
export function areDriversNamed(): boolean {
  return Boolean(process.env.VK_DRIVER_FILES || process.env.VK_ICD_FILENAMES);
}

export function hasGpuDeviceFile(): boolean {
  return DEVICE_FILES.some((path) => existsSync(path));
}

/** Dawn opens the loader by its bare name, so loading ours first makes Dawn use it. Gives why none loads, if none does. */
export function loadVulkanLoader(): string | undefined {
  const failure = preloadLibrary(LOADER);
  return failure && carriedFiles(LOADER).every((library) => preloadLibrary(library)) ? failure : undefined;
}

/** Has Vulkan show this process only the GPU with this UUID, as nvidia-smi writes it, or all of them again. */
export function showOnly(uuid: string | undefined): void {
  gpuAddon().keepOnly(Buffer.from(uuid?.replace(/^GPU|-/g, '') ?? '', 'hex'));
  if (!uuid) return;
  const added = { VK_LAYER_PATH: join(packageRoot, 'core/native/gpu'), VK_INSTANCE_LAYERS: LAYER };
  for (const [name, value] of Object.entries(added)) {
    process.env[name] = [...new Set([value, ...(process.env[name]?.split(':') ?? [])])].join(':');
  }
}

/** Makes it the only driver. Native code sees this only if the main thread calls it. */
export function useDriver(driver: string): void {
  process.env.VK_ICD_FILENAMES = driver;
}

/** Calls `request` with each SwiftShader on this machine as the only driver, until it gives something. */
export async function withSwiftShader<T>(request: (driver: string) => Promise<T | undefined>): Promise<T | undefined> {
  for (const driver of carriedFiles(SWIFTSHADER)) {
    useDriver(driver);
    const found = await request(driver).finally(() => delete process.env.VK_ICD_FILENAMES);
    if (found) return found;
  }
  return undefined;
}
