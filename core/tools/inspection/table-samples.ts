// A table that passes for annotations or vectors may hold whole samples.
import { silentContext, type Context } from '../../base/context.ts';
import { toBoxwoodError } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import { FACT, type Description } from '../../data/kind.ts';
import type { AnnotationsDescription } from '../../data/text/describe-annotations.ts';
import { isParquet } from '../../formats/tables/parquet.ts';

/** Conversations are no captions. A Parquet file keeps its kind, which programs rely on, and gains `samples`. */
export async function withSamples(
  path: string,
  description: Description,
  context: Context,
): Promise<Description & { samples?: Description }> {
  if (!isFile(path)) return description;
  const keepsKind = isParquet(path);
  const hasNestedTexts = (description as Partial<AnnotationsDescription>).mapping?.text?.includes('[].');
  if (!keepsKind && !hasNestedTexts) return description;
  const format = keepsKind
    ? (await import('../importing/tables/parquet.ts')).parquetFormat
    : (await import('../importing/tables/conversations.ts')).conversationFormat;
  if ((await format.claim([path], {}, silentContext())).length === 0) return description;
  const { samplesKind } = await import('../importing/describe.ts');
  if (!keepsKind) return samplesKind.describe(path, {}, context);
  try {
    const samples = await samplesKind.describe(path, {}, context);
    const known = new Set(description.facts.map(([name]) => name));
    const facts = [...description.facts, ...samples.facts.filter(([name]) => !known.has(name))];
    return { ...description, facts: [['Source', `${samples.title}, for a dataset`], ...facts], samples };
  } catch (error) {
    if (context.signal.aborted) throw error;
    return { ...description, facts: [...description.facts, [FACT.problem, toBoxwoodError(error).message]] };
  }
}
