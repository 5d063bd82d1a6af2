// On Linux, Dawn needs a Vulkan loader and a driver. Electron and Chromium carry a loader, and SwiftShader as a driver.
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { installedElectronFolder } from '../../setup/electron.js';

const LOADER = 'libvulkan.so.1';
const SWIFTSHADER = 'vk_swiftshader_icd.json';
const RTLD_NODELETE = 0x1000;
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
  return [LOADER, ...carriedFiles(LOADER)].some((library) => {
    try {
      process.dlopen({ exports: {} }, library, constants.dlopen.RTLD_NOW | RTLD_NODELETE);
      return true;
    } catch (error) {
      // Node loads the library, and only then finds that it is no addon.
      return (error as Error).message.includes('self-register');
    }
  });
}

/** Calls `request` with each SwiftShader on this machine as the only driver, until it gives something. */
export async function withSwiftShader<T>(request: () => Promise<T | undefined>): Promise<T | undefined> {
  for (const driver of carriedFiles(SWIFTSHADER)) {
    process.env.VK_ICD_FILENAMES = driver;
    const found = await request().finally(() => delete process.env.VK_ICD_FILENAMES);
    if (found) return found;
  }
  return undefined;
}
