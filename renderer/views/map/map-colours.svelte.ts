// What a map can be coloured by, what it is coloured by, and the result.
import { untrack } from 'svelte';
import type { MapAddress, MapOverview } from '../../../core/tools/browsing/map/browsed-map.ts';
import type { Colouring, LegendEntry } from '../../../core/tools/browsing/map/colouring.ts';
import type { ColourChoice } from '../../../core/tools/browsing/map/meanings.ts';
import { tags } from '../../selections/tags.svelte.ts';
import { Loader } from '../../shared/loader.svelte.ts';
import { query } from '../../state/bridge.ts';
import type { DatasetScope } from '../../state/scope.svelte.ts';
import { viewState } from '../../state/view-state.svelte.ts';

interface Setting {
  address: MapAddress;
  /** What has a loose map's tags. */
  holder: string;
  scope?: DatasetScope;
  overview?: MapOverview;
  /** Of the clusters. */
  names?: string[];
  isSelecting: boolean;
}

/** Create it while a component initialises. */
export class MapColours {
  readonly loader: Loader<Colouring & { by: string }>;
  readonly groups: [title: string, choices: ColourChoice[]][];
  readonly entries: LegendEntry[];
  readonly #view = viewState({ colour: 'clusters' });
  readonly #by: string;

  constructor(setting: () => Setting) {
    const { address, holder, scope, overview, names } = $derived(setting());
    const tagCounts = $derived(scope ? overview?.tags : tags.all(holder).map(([tag, ids]) => [tag, ids.size] as const));
    this.groups = $derived.by(() => {
      const [choices, tagNames] = [overview?.choices ?? [], tagCounts?.map(([tag]) => tag) ?? []];
      const isField = ({ by }: ColourChoice): boolean => by.startsWith('field:');
      const anyTag = tagNames.length > 0 ? [{ by: 'tags', label: 'Tags' }] : [];
      const groups: MapColours['groups'] = [
        [
          'Colour by',
          [{ by: 'clusters', label: 'Clusters' }, ...anyTag, ...choices.filter((choice) => !isField(choice))],
        ],
        ['One tag', tagNames.map((tag) => ({ by: `tag:${tag}`, label: tag }))],
        ['A field', choices.filter(isField)],
      ];
      return groups.filter(([, members]) => members.length > 0);
    });
    this.#by = $derived(
      this.groups.flatMap(([, choices]) => choices).find(({ by }) => by === this.#view.colour)?.by ?? 'clusters',
    );
    this.loader = new Loader((signal) => {
      const by = this.#by;
      if (by !== 'clusters') void scope?.revision;
      const own =
        scope || !by.startsWith('tag') ? [] : tags.all(holder).map(([tag, ids]): [string, string[]] => [tag, [...ids]]);
      return query('lookup map colours', { ...address, by, tags: own }, signal).then((found) => ({ ...found, by }));
    });
    // A tag that was just given should be seen, unless the colours show something that was asked for.
    const tagged = $derived(overview && tagCounts?.reduce((sum, [, count]) => sum + count, 0));
    let before: number | undefined;
    $effect(() => {
      const hasGrown = tagged !== undefined && tagged > (before ?? tagged) && setting().isSelecting;
      before = tagged;
      untrack(() => hasGrown && this.#by === 'clusters' && (this.by = 'tags'));
    });
    this.entries = $derived.by(() => {
      const { by, entries = [] } = this.loader.value ?? {};
      const isNamed = ({ kind }: LegendEntry): boolean => by === 'clusters' && kind === 'category';
      return entries.map((entry, at) => ({ ...entry, label: (isNamed(entry) && names?.[at]) || entry.label }));
    });
  }

  get by(): string {
    return this.#by;
  }

  set by(by: string) {
    this.#view.colour = by;
  }

  get colouring(): Colouring | undefined {
    return this.loader.value;
  }
}
