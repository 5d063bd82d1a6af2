import type { z } from 'zod';
import { BoxwoodError } from '../base/errors.ts';
import { defineLookup } from './define-lookup.ts';
import { attachmentOperations } from './definitions/attachments.ts';
import { bucketOperations } from './definitions/buckets.ts';
import { dataLookupOperations } from './definitions/data-lookups.ts';
import { datasetCreate } from './definitions/dataset-create.ts';
import { datasetExportOperations } from './definitions/dataset-export.ts';
import { datasetScanOperations } from './definitions/dataset-scan.ts';
import { datasetOperations } from './definitions/datasets.ts';
import { doctorOperations } from './definitions/doctor.ts';
import { exampleLookupOperations } from './definitions/example-lookups.ts';
import { healthOperations } from './definitions/health.ts';
import { hitLookupOperations } from './definitions/hit-lookups.ts';
import { imageOperations } from './definitions/images.ts';
import { indexOperations } from './definitions/indexes.ts';
import { inspectOperations } from './definitions/inspect.ts';
import { lookupOperations } from './definitions/lookups.ts';
import { mapOperations } from './definitions/maps.ts';
import { packageOperations } from './definitions/packages.ts';
import { partitionOperations } from './definitions/partitions.ts';
import { readerLookups } from './definitions/reader-lookups.ts';
import { recipeOperations } from './definitions/recipes.ts';
import { recordOperations } from './definitions/records.ts';
import { retrievalOperations } from './definitions/retrieval.ts';
import { selectionOperations } from './definitions/selection.ts';
import { textOperations } from './definitions/text.ts';
import { vectorOperations } from './definitions/vectors.ts';
import { describeOperation, type Operation } from './operation.ts';
import type { OperationSpec } from './spec.ts';

/** Every operation, in the order of the way through. */
const OPERATIONS = [
  datasetCreate,
  ...datasetScanOperations,
  ...datasetOperations,
  ...attachmentOperations,
  ...datasetExportOperations,
  ...imageOperations,
  ...textOperations,
  ...bucketOperations,
  ...vectorOperations,
  ...indexOperations,
  ...retrievalOperations,
  ...mapOperations,
  ...recordOperations,
  ...partitionOperations,
  ...inspectOperations,
  ...healthOperations,
  ...selectionOperations,
  ...packageOperations,
  ...recipeOperations(findOperation),
  ...doctorOperations,
  defineLookup('lookup operations', {}, async (): Promise<OperationSpec[]> => allOperations().map(describeOperation)),
  ...lookupOperations,
  ...exampleLookupOperations,
  ...hitLookupOperations,
  ...dataLookupOperations,
  ...readerLookups,
] as const;

export type OperationName = (typeof OPERATIONS)[number]['name'];
type Named<Name extends OperationName> = Extract<(typeof OPERATIONS)[number], { name: Name }>;
export type OperationInput<Name extends OperationName> = z.input<Named<Name>['input']>;
export type OperationResult<Name extends OperationName> = z.output<Named<Name>['result']>;

export function allOperations(): readonly Operation[] {
  return OPERATIONS as readonly Operation[];
}

export function findOperation(name: string): Operation {
  const operation = allOperations().find((candidate) => candidate.name === name);
  if (operation) return operation;
  const names = allOperations().flatMap((other) => (other.mode === 'lookup' ? [] : other.name));
  throw new BoxwoodError('usage', `There is no operation ${JSON.stringify(name)}; there are ${names.join(', ')}`);
}
