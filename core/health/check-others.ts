// What `check` does with a dataset that is no DB.
import type { Context } from '../base/context.ts';
import { readPlan } from '../batching/plan-file.ts';
import { inspectPath } from '../inspection/inspect.ts';
import { verifyPackage } from '../packages/verify.ts';
import { withTextDb } from '../text/text-db.ts';
import type { Findings } from './problems.ts';

/** Any dataset must open, which for an index proves that it is whole. */
export async function checkOther(findings: Findings, context: Context): Promise<{ kind: string; count: number }> {
  const { path } = findings;
  const { kind, count, title } = await inspectPath(path, {}, context);
  if (kind === 'plan') checkPlan(findings);
  else if (kind === 'package') {
    for (const problem of (await verifyPackage(path, context)).problems) {
      findings.add('package-mismatch', 'file', problem.path || path, problem.message.replace(`${problem.path}: `, ''));
    }
  } else if (kind !== 'index') context.warn(`${path} (${title}) opens, but its items were not checked one by one`);
  return { kind, count };
}

function checkPlan(findings: Findings): void {
  const { datasets, batches, batchDatasets } = readPlan(findings.path);
  const listings = datasets.map(({ text }) => withTextDb(text, (db) => db.listing));
  batches.forEach((ids, batch) => {
    ids.forEach((id, place) => {
      const listing = listings.at(batchDatasets?.[batch]?.[place] ?? 0);
      if (!listing || listing.indexOf(id) < 0) findings.add('stale-plan', 'text', id, `in batch ${batch}`);
    });
  });
}
