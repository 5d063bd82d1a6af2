// How a form is laid out. An operation without a design gets its plain fields in order.
import type { Component } from 'svelte';
import { DEFAULT_RULE } from '../../core/data/images/variants.ts';
import type { Input } from './form-values.ts';
import type { CatalogItem } from '../../core/workbench/model.ts';

export interface Way {
  title: string;
  /** They count only while this way is chosen. Its checkboxes are then on, and not shown. */
  fields: string[];
  /** For those that are empty when it is chosen. */
  start?: Input;
  /** Choosing the way would do nothing without this field. */
  needs?: string;
}

/** Fields that exclude each other, shown as one switch. */
export interface Ways {
  label: string;
  ways: Way[];
}

/** A field, a row of fields, a switch, or a component that reads `form.input` and writes with `form.set`. */
export type PieceOf<Form> = string | string[] | Ways | Component<{ form: Form }>;

export interface DesignOf<Form> {
  /** What is in sight. The other fields fold away. */
  main?: PieceOf<Form>[];
  /** The fields that components draw. */
  covers?: string[];
  /** Shown beside the fields: a preview, an estimate. */
  panel?: Component<{ form: Form }>;
  isPanelWide?(form: Form): boolean;
  /** Whether the engine has a forecast of it. */
  hasForecast?: boolean;
  /** Adds to the input of a fresh form: what was just tuned, and what belongs with it. */
  start?(input: Input, form: { dataset: CatalogItem | undefined }): Input;
  /** The fields that mean nothing for the present input. One that has a value is shown all the same. */
  idle?(form: Form): string[];
  /** Runs once the job is queued. */
  after?(form: Form): Promise<void>;
}

export function isWays<Form>(piece: PieceOf<Form>): piece is Ways {
  return typeof piece === 'object' && 'ways' in piece;
}

export function fieldsIn<Form>(piece: PieceOf<Form>): string[] {
  if (typeof piece === 'function') return [];
  return isWays(piece) ? piece.ways.flatMap(({ fields }) => fields) : [piece].flat();
}

/** The explorer's switch. */
export const BOX_WAYS: Way[] = [
  { title: 'Threshold', fields: ['confTh', 'minBb', 'maxBb'], start: { ...DEFAULT_RULE } },
  { title: 'Fixed count', fields: ['numBb'], start: { numBb: 36 }, needs: 'numBb' },
  { title: 'All boxes', fields: ['keepAll'] },
];

/** Where a form reads an image DB, the switch chooses among its variants. */
export const BOXES_READ: Ways = { label: 'Boxes', ways: [{ title: 'Automatic', fields: [] }, ...BOX_WAYS] };
