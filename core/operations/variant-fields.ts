import * as z from 'zod';
import { field, flag, positiveInteger } from './fields.ts';

/** The flags that name an image DB variant, whether it is being built or chosen. */
export const variantFields = (advanced: boolean) =>
  ({
    confTh: field(z.number('must be a number').optional(), 'Keep boxes with a confidence above this', {
      defaultText: '0.2',
      label: 'Confidence threshold',
      advanced,
    }),
    minBb: field(z.int().min(0, 'must not be negative').optional(), 'Keep at least this many boxes', {
      defaultText: '10',
      label: 'Minimum boxes',
      advanced,
    }),
    maxBb: field(positiveInteger.optional(), 'Keep at most this many boxes', {
      defaultText: '100',
      label: 'Maximum boxes',
      advanced,
    }),
    numBb: field(positiveInteger.optional(), 'A fixed number of boxes for each image, instead of a threshold', {
      label: 'Fixed box count',
      advanced,
    }),
    keepAll: flag('Every box, instead of a threshold', { label: 'Keep all boxes', advanced }),
    compress: flag('The compressed variant: smaller, and slower to read', { label: 'Compressed', advanced }),
  }) as const;

export const prefixField = field(
  z.string().min(1).optional(),
  'Name each image PREFIX_<12-digit id>.npz, such as coco_train2014',
  { label: 'Key prefix', advanced: true },
);
