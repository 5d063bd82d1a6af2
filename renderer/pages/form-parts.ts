import type { Component } from 'svelte';
import DatasetChoice from '../forms/DatasetChoice.svelte';
import type { Form } from '../forms/form.svelte.ts';
import CardPreview from '../views/export/CardPreview.svelte';
import ExportContents from '../views/export/ExportContents.svelte';
import IndexEstimate from '../views/index/IndexEstimate.svelte';
import ImportPreview from '../views/sources/ImportPreview.svelte';

/** What an operation adds to its generated form. Each part reads `form.input` and writes with `form.set`. */
export interface FormParts {
  /** Shown above the generated fields. */
  body?: Component<{ form: Form }>;
  /** The fields that the parts draw themselves. */
  covers?: string[];
  /** Shown beside the fields: a preview, an estimate. */
  panel?: Component<{ form: Form }>;
}

/** By operation. */
export const FORM_PARTS: Record<string, FormParts | undefined> = {
  export: { body: ExportContents, covers: ['paths', 'exclude', 'excludeFrom'], panel: CardPreview },
  'text build': { panel: ImportPreview, covers: ['idField', 'textField', 'imageField', 'targetField'] },
  'index build': { panel: IndexEstimate },
  check: { body: DatasetChoice, covers: ['paths'] },
};
