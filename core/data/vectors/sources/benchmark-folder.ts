// A benchmark's folder holds queries, true neighbours and training vectors beside its base vectors. Only names tell
// them apart.
import { basename } from 'node:path';
import { someOf } from '../../../base/wording.ts';

const QUERIES = /(^|[^a-z])quer(y|ies)[^a-z]/i;
const TRUTH_OR_TRAINING = /(^|[^a-z])(ground.?truth|gt|learn)[^a-z]/i;
const BENCHMARK_FILE = /(vecs|bin|\.tsv)$/i;

function roleOf(file: string): 'base' | 'queries' | 'other' {
  const name = basename(file);
  if (!BENCHMARK_FILE.test(name)) return 'base';
  return TRUTH_OR_TRAINING.test(name) ? 'other' : QUERIES.test(name) ? 'queries' : 'base';
}

/** Those of a folder's files that have the wanted role, or all if none has. */
export function filesInRole(files: string[], asQueries = false): { files: string[]; notice?: string } {
  const wanted = files.filter((file) => roleOf(file) === (asQueries ? 'queries' : 'base'));
  if (wanted.length === 0 || wanted.length === files.length) return { files };
  const others = files.filter((file) => !wanted.includes(file)).map((file) => basename(file));
  const role = asQueries ? 'queries' : 'base vectors';
  return { files: wanted, notice: `these are taken for a benchmark's ${role}, leaving out ${someOf(others)}` };
}
