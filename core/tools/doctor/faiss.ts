import { toBoxwoodError } from '../../base/errors.ts';
import { findBackend } from '../../compute/faiss/find-backend.ts';
import { findFaiss } from '../../setup/faiss.js';
import type { Check } from './check.ts';

const name = 'FAISS';
const remedy = 'Put micromamba, mamba or conda on PATH, or point FAISS_ROOT at an installed libfaiss.';

export function checkFaiss(): { engine: string; check: Check } {
  try {
    const backend = findBackend();
    const library = findFaiss();
    if (backend?.name === 'native' && library) {
      const detail = `native backend, ${backend.library} (lib${library.name} in ${library.prefix})`;
      return { engine: backend.name, check: { name, status: 'ok', detail } };
    }
    const detail = backend
      ? 'portable backend (faiss-node): approximate indexes are slower, and lack blocks, reconstruction and subsets'
      : 'No backend: exact indexes work, and no other type does';
    const advice = library && process.env.BOXWOOD_ENGINE ? 'Unset BOXWOOD_ENGINE.' : remedy;
    return { engine: backend?.name ?? 'none', check: { name, status: 'warning', detail, remedy: advice } };
  } catch (error) {
    const advice = 'Correct or unset FAISS_ROOT and BOXWOOD_ENGINE.';
    return { engine: 'none', check: { name, status: 'error', detail: toBoxwoodError(error).message, remedy: advice } };
  }
}
