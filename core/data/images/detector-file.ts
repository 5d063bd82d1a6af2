// detector.json: which detector made a variant's features, and what it calls its classes.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { at, BoxwoodError } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import type { DetectorSpec } from '../../compute/detectors/detector.ts';
import { describeDetector, identityOf, type DetectorFacts } from '../../compute/models/detector-facts.ts';
import { readPlainJsonFile } from '../../formats/json/json-file.ts';
import { DETECTOR_FILE } from '../../storage/layouts.ts';
import { requireKnownVersion } from '../../storage/provenance.ts';

const FORMAT_VERSION = 1;

export type RecordedDetector = Pick<DetectorSpec, 'facts' | 'classes' | 'attributes'>;

export function writeDetector(variant: string, { facts, classes, attributes }: RecordedDetector): void {
  const content = { formatVersion: FORMAT_VERSION, detector: facts, classes, attributes };
  writeFileSync(join(variant, DETECTOR_FILE), `${JSON.stringify(content, null, 1)}\n`);
}

/** Of one variant's folder. Undefined where the features were not extracted by Boxwood. */
export function readDetector(variant: string): RecordedDetector | undefined {
  const path = join(variant, DETECTOR_FILE);
  if (!isFile(path)) return undefined;
  return at({ path }, () => {
    const stored = readPlainJsonFile(path) as
      (RecordedDetector & { formatVersion?: unknown; detector?: DetectorFacts }) | null;
    requireKnownVersion(stored?.formatVersion, FORMAT_VERSION);
    const { detector: facts, classes, attributes } = stored ?? {};
    const areTexts = (values: unknown = []): boolean =>
      Array.isArray(values) && values.every((one) => typeof one === 'string');
    if (facts && [[facts.name, facts.kind, facts.weights], classes, attributes].every((values) => areTexts(values)))
      return { facts, classes, attributes };
    throw new BoxwoodError(
      'corrupt',
      'it must have a "detector" with "name", "kind" and "weights", and lists of names',
    );
  });
}

/** The detector of all these variants or feature files. Features of two detectors have nothing in common. */
export function sharedDetector([first, ...others]: string[]): RecordedDetector | undefined {
  const expected = readDetector(first);
  const wordsFor = (one?: RecordedDetector): string =>
    one ? describeDetector(one.facts) : 'a detector that is not on record';
  for (const path of others) {
    const found = readDetector(path);
    if ((found && identityOf(found.facts)) === (expected && identityOf(expected.facts))) continue;
    const reason = `its features are from ${wordsFor(found)}, but those of ${first} are from ${wordsFor(expected)}`;
    throw new BoxwoodError(
      'model-mismatch',
      reason,
      { path },
      { hint: 'Extract both with the same detector and flags.' },
    );
  }
  return expected;
}
