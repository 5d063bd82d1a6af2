// What a repair writes into meta.json.
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { at } from '../../base/errors.ts';
import { vocabularyMeta } from '../../data/text/meta.ts';
import { META_FILE } from '../../data/text/side-files.ts';
import { createTokenizer, findTokenizerFile, loadTokenizerSpec } from '../../data/text/tokenizers/load.ts';
import { readJsonFile } from '../../formats/json/json-file.ts';
import { stringifyPythonJson, type PyDict, type PyValue } from '../../formats/json/python-json.ts';
import { resolveProvenance } from '../../storage/provenance.ts';
import type { Findings } from './problems.ts';

/** Undefined if it is right, or cannot be mended. `given` is --tokenizer. */
export async function mendedMeta(
  findings: Findings,
  given: string | undefined,
  context: Context,
): Promise<PyDict | undefined> {
  const path = join(findings.path, META_FILE);
  const old = readableMeta(path);
  if (!findings.has('bad-meta', 'tokenizer-unnamed')) {
    if (given) context.warn(`--tokenizer was not used for ${path}, which names its own`);
    if (findings.has('bert-missing')) return withTwin(old, 'toker', 'bert');
    return findings.has('toker-missing') ? withTwin(old, 'bert', 'toker') : undefined;
  }
  // The records do not say which vocabulary they use, so this takes the one that is given or that the build recorded.
  const recorded = resolveProvenance<{ tokenizer: string }>(findings.path)?.options.tokenizer;
  const name = given ?? (recorded && findTokenizerFile(recorded) ? recorded : undefined);
  if (!name) return undefined;
  const spec = await loadTokenizerSpec(name, context);
  const vocabulary = at({ path: name }, () => vocabularyMeta(createTokenizer(spec)));
  const named: PyDict = new Map([...old, ['toker', name], ['bert', name]]);
  if (findings.has('bad-meta')) return new Map([...named, ...vocabulary]);
  const differs = ([field, value]: [string, PyValue]): boolean =>
    stringifyPythonJson(old.get(field) ?? value) !== stringifyPythonJson(value);
  const [field] = [...vocabulary].find(differs) ?? [];
  if (!field) return named;
  context.warn(`${path} was left alone: its "${field}" is not that of ${name}`);
  return undefined;
}

/** With the value of `field` once more, right after it. */
function withTwin(meta: PyDict, field: string, twin: string): PyDict {
  const mended: PyDict = new Map();
  for (const [name, value] of meta) {
    if (name !== twin) mended.set(name, value);
    if (name === field) mended.set(twin, value);
  }
  return mended;
}

function readableMeta(path: string): PyDict {
  try {
    const stored = readJsonFile(path);
    return stored instanceof Map ? stored : new Map();
  } catch {
    return new Map(); // That is the fault being repaired.
  }
}
