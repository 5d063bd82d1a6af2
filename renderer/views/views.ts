import type { Component } from 'svelte';
import FactsView from './generic/FactsView.svelte';
import ImageDbView from './images/ImageDbView.svelte';
import IndexView from './index/IndexView.svelte';
import MapView from './map/MapView.svelte';
import PackageView from './package/PackageView.svelte';
import PartitionsView from './partitions/PartitionsView.svelte';
import PlanView from './plan/PlanView.svelte';
import RecordsView from './records/RecordsView.svelte';
import DuplicatesView from './retrieval/DuplicatesView.svelte';
import EvaluationView from './retrieval/EvaluationView.svelte';
import AnnotationsView from './sources/AnnotationsView.svelte';
import FeaturesView from './sources/FeaturesView.svelte';
import TextDbView from './text/TextDbView.svelte';
import type { ViewProps } from './view.ts';

/** By the kind that `inspect` reports. Any other kind shows its facts and the steps that accept it. */
const VIEWS: Record<string, Component<ViewProps<never>> | undefined> = {
  features: FeaturesView,
  annotations: AnnotationsView,
  'image-db': ImageDbView,
  'text-db': TextDbView,
  plan: PlanView,
  index: IndexView,
  evaluation: EvaluationView,
  duplicates: DuplicatesView,
  map: MapView,
  records: RecordsView,
  partitions: PartitionsView,
  package: PackageView,
};

export function viewFor(kind: string): Component<ViewProps> {
  return (VIEWS[kind] ?? FactsView) as Component<ViewProps>;
}
