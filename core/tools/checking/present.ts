// The results of `check` and `diff`, for people.
import { counted, formatCount, formatFacts, someOf } from '../../base/wording.ts';
import type { CheckResult, Training } from './check.ts';
import type { DiffResult } from './diff.ts';

const CHANGES_SHOWN = 5;
const ITEM_NOUNS: Record<string, [string, string?]> = {
  dataset: ['sample'],
  'image-db': ['image'],
  'text-db': ['text'],
  plan: ['batch', 'batches'],
  package: ['file'],
  index: ['vector'],
  'vector-store': ['vector'],
};

export function presentCheck({ checked, problems, repaired, errors, warnings, training }: CheckResult): string {
  const sections = checked.map(({ path, kind = '', count }) => {
    const own = problems.filter((problem) => problem.path === path);
    const size = count === undefined ? '' : ` (${counted(count, ...(ITEM_NOUNS[kind] ?? ['item']))})`;
    const lines = own.flatMap(({ severity, summary, code, examples, fix }) => [
      `  ${severity}: ${summary} [${code}]`,
      ...examples.map((example) => `    ${example}`),
      `    Fix: ${fix}`,
    ]);
    return [`${path}${size}${own.length > 0 ? '' : ': ok'}`, ...lines].join('\n');
  });
  return [
    ...repaired.map(({ path, backup }) => `Rebuilt ${path}${backup ? `; the old content is in ${backup}` : ''}`),
    ...sections,
    problems.length > 0 ? `${counted(errors, 'error')}, ${counted(warnings, 'warning')}.` : 'No problems.',
    ...(training ? [presentTraining(training)] : []),
  ].join('\n');
}

function presentTraining({ task, ready, unchecked }: Training): string {
  if (!ready) return `No: UNITER cannot train ${task} on these DBs.`;
  if (!unchecked) return `Yes: UNITER can train ${task} on these DBs.`;
  const [given, other] = unchecked === 'image-db' ? ['texts', 'image'] : ['images', 'text'];
  return `Yes for the ${given}: they suit UNITER's ${task}. No ${other} DB was checked; name it too for a full answer.`;
}

export function presentDiff(result: DiffResult): string {
  const { equal, unchanged, keys, changes, notes } = result;
  const line = (name: keyof DiffResult['keys']): string =>
    formatCount(result[name]) +
    (result[name] > 0 ? `: ${someOf(keys[name].slice(0, CHANGES_SHOWN))}` : '') +
    (result[name] > CHANGES_SHOWN ? ', …' : '');
  const counts = formatFacts([
    ['Added', line('added')],
    ['Removed', line('removed')],
    ['Changed', line('changed')],
    ['Unchanged', formatCount(unchanged)],
  ]);
  const details = changes
    .slice(0, CHANGES_SHOWN)
    .map(({ key, fields }) => `  ${key}: ${fields.map(({ name, detail }) => `${name} ${detail}`).join('; ')}`);
  return [equal ? `Both hold the same ${counted(unchanged, 'record')}.` : counts, ...details, ...notes].join('\n');
}
