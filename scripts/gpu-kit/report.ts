// The kit's program: the GPU benchmark, on the libraries that the kit carries.
import { join } from 'node:path';
import { preloadLibrary } from '../../core/compute/gpu/shared-library.ts';
import { ADDON_NAMES, SPARE_LIBRARIES } from './contents.ts';

const kit = import.meta.dirname;
const addons = ADDON_NAMES.map((name) => [name, join(kit, 'lib', `${name}.node`)]);
process.env.BOXWOOD_ADDONS = JSON.stringify(Object.fromEntries(addons));

// The addons then find it, though the folder that they were linked against is not here.
preloadLibrary(join(kit, 'lib/libdeflate.so.0'));
preloadLibrary(join(kit, 'lib/libvulkan.so.1'));
for (const name of SPARE_LIBRARIES) if (preloadLibrary(name)) preloadLibrary(join(kit, 'spare', name));

// Tests carry no types, so the type checker must not follow this. The bundler does.
await import('../../test/bench/gpu.ts' as string);
