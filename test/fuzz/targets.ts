// Every parser of our own. The quick tests and `npm run fuzz` both run this table.
import { annotationTargets } from './targets/annotations.ts';
import { arrayTargets } from './targets/arrays.ts';
import { datasetTargets } from './targets/datasets.ts';
import { featureTargets } from './targets/features.ts';
import { outputTargets } from './targets/outputs.ts';
import { recordTargets } from './targets/records.ts';
import { roundTripTargets } from './targets/round-trips.ts';
import { sampleSourceTargets } from './targets/sample-sources.ts';
import { shortcutTargets } from './targets/shortcuts.ts';
import { vectorTargets } from './targets/vectors.ts';

/** `quickCases` is how many cases `npm test` runs of each. */
function group(targets, quickCases) {
  return Object.fromEntries(Object.entries(targets).map(([name, prepare]) => [name, { prepare, quickCases }]));
}

export const TARGETS = {
  ...group(roundTripTargets, 50),
  ...group(arrayTargets, 400),
  ...group(shortcutTargets, 100),
  ...group(vectorTargets, 40),
  ...group(featureTargets, 30),
  ...group(annotationTargets, 15),
  ...group(recordTargets, 20),
  ...group(outputTargets, 20),
  ...group(datasetTargets, 30),
  ...group(sampleSourceTargets, 30),
};
