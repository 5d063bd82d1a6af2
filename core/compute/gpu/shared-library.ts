import { constants } from 'node:os';

const RTLD_NODELETE = 0x1000;

/** Whoever then asks for a library of the same bare name gets this one. Gives why it cannot be loaded, if it cannot. */
export function preloadLibrary(library: string): string | undefined {
  try {
    process.dlopen({ exports: {} }, library, constants.dlopen.RTLD_NOW | RTLD_NODELETE);
    return undefined;
  } catch (error) {
    const { message } = error as Error;
    // Node loads the library, and only then finds that it is no addon.
    return message.includes('self-register') ? undefined : message;
  }
}
