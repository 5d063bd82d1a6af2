// On Linux, Dawn needs a Vulkan loader and a driver. Electron and Chromium carry a loader, and SwiftShader as a driver.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { installedElectronFolder } from '../../setup/electron.js';
import { preloadLibrary } from './shared-library.ts';

const LOADER = 'libvulkan.so.1';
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

/** Dawn opens the loader by its bare name, so loading ours first makes Dawn use it. */
export function loadVulkanLoader(): boolean {
  return [LOADER, ...carriedFiles(LOADER)].some((library) => !preloadLibrary(library));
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
