// Names are a dataset that the vectors are attached to, so hits and maps find them as they find any samples.
import type { CatalogItem } from '../../../core/workbench/model.ts';
import { runJobs, type JobRequest } from '../../jobs/run-jobs.svelte.ts';
import { call, query } from '../../state/bridge.ts';
import { changes } from '../../state/undo.svelte.ts';
import { workbench } from '../../state/workbench.svelte.ts';

export function namingKey({ path }: CatalogItem): string {
  return `names:${path}`;
}

export async function giveNames(item: CatalogItem, request: JobRequest): Promise<void> {
  const run = runJobs(namingKey(item), [request]);
  await run.finished;
  if (run.status !== 'done') return;
  const { out, dataset: given } = run.jobs[0].input;
  const [dataset, paths] = [String(out ?? given), [item.path]];
  const refresh = (): Promise<unknown> => call('catalog.open', { paths: [dataset, ...paths] });
  await refresh();
  workbench.announce(`${item.name} now belongs to the dataset “${workbench.item(dataset)?.name}”.`);
  const { idsAre } = (await call('jobs.result', { id: run.jobs[0].id })) as { idsAre?: string };
  changes.add({
    label: 'giving names',
    async undo() {
      await query('dataset detach', { dataset, paths });
      await refresh();
    },
    async redo() {
      await runJobs(namingKey(item), [{ operation: 'dataset attach', input: { dataset, paths, idsAre } }]).finished;
      await refresh();
    },
  });
}
