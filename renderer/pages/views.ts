import type { Component } from 'svelte';
import CleanView from '../views/cleaning/CleanView.svelte';
import ExportView from '../views/dataset-export/ExportView.svelte';
import FactsView from '../views/generic/FactsView.svelte';
import HealthTab from '../views/health/HealthTab.svelte';
import FillRegions from '../views/images/FillRegions.svelte';
import ImageDbView from '../views/images/ImageDbView.svelte';
import IndexView from '../views/index/IndexView.svelte';
import NoIndexView from '../views/index/NoIndexView.svelte';
import EmptyMap from '../views/map/EmptyMap.svelte';
import MapView from '../views/map/MapView.svelte';
import PackageView from '../views/package/PackageView.svelte';
import PartitionsView from '../views/partitions/PartitionsView.svelte';
import FillBatches from '../views/plan/FillBatches.svelte';
import PlanView from '../views/plan/PlanView.svelte';
import RecordsView from '../views/records/RecordsView.svelte';
import DuplicatesView from '../views/retrieval/DuplicatesView.svelte';
import EvaluationView from '../views/retrieval/EvaluationView.svelte';
import SamplesView from '../views/samples/SamplesView.svelte';
import AnnotationsView from '../views/sources/AnnotationsView.svelte';
import FeaturesView from '../views/sources/FeaturesView.svelte';
import SourceView from '../views/sources/SourceView.svelte';
import FillTexts from '../views/text/FillTexts.svelte';
import TextDbView from '../views/text/TextDbView.svelte';
import VectorsView from '../views/vectors/VectorsView.svelte';
import type { ViewProps } from '../views/view.ts';

/** By the kind that `inspect` reports. Any other kind shows its facts and the steps that accept it. */
const VIEWS: Record<string, Component<ViewProps<never>> | undefined> = {
  samples: SourceView,
  features: FeaturesView,
  annotations: AnnotationsView,
  'image-db': ImageDbView,
  'text-db': TextDbView,
  plan: PlanView,
  vectors: VectorsView,
  index: IndexView,
  evaluation: EvaluationView,
  duplicates: DuplicatesView,
  map: MapView,
  records: RecordsView,
  partitions: PartitionsView,
  package: PackageView,
};

/** The views of a dataset itself, and of those tabs that have no attachment to show yet. */
const TAB_VIEWS: Record<string, Component<ViewProps<never>> | undefined> = {
  samples: SamplesView,
  clean: CleanView,
  map: EmptyMap,
  export: ExportView,
  regions: FillRegions,
  texts: FillTexts,
  batches: FillBatches,
  health: HealthTab,
  search: NoIndexView,
};

export function viewFor(kind: string, tab = 'samples'): Component<ViewProps> {
  if (kind === 'dataset') return (TAB_VIEWS[tab] ?? SamplesView) as Component<ViewProps>;
  return (VIEWS[kind] ?? FactsView) as Component<ViewProps>;
}
