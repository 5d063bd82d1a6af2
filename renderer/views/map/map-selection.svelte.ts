// The points that are selected. In a dataset they follow its selection, and it follows them.
import { untrack } from 'svelte';
import type { MapAddress } from '../../../core/tools/browsing/map/browsed-map.ts';
import { maskWhere, packMask, pointsIn, unpackMask, type Mask } from '../../../core/tools/browsing/map/point-set.ts';
import { query } from '../../state/bridge.ts';
import type { DatasetScope } from '../../state/scope.svelte.ts';
import { workbench } from '../../state/workbench.svelte.ts';

/** The other views hold a selection as ids. A larger one stays on the map, as points. */
export const MOST_SHARED = 20_000;

export type Combining = 'replace' | 'add' | 'remove';

interface Setting {
  address: MapAddress;
  count: number;
  scope?: DatasetScope;
  /** What the filter keeps. Nothing else can be selected. */
  kept?: Mask;
}

/** Create it while a component initialises. */
export class MapSelection {
  mask = $state.raw<Mask>();
  /** Its samples, or its records in their DB. The ids are absent if there are too many. */
  behind = $state.raw<{ count: number; ids?: readonly string[] }>();
  readonly points = $derived(this.mask ? pointsIn(this.mask) : new Uint32Array());
  readonly #setting: () => Setting;
  #shared: readonly string[] | undefined;
  #request: AbortController | undefined;

  constructor(setting: () => Setting) {
    this.#setting = setting;
    const scope = $derived(setting().scope);
    $effect(() => {
      const ids = scope?.selected;
      if (ids && ids !== this.#shared) untrack(() => this.#adopt(ids));
    });
    // The selection bar narrows a selection that is not shared by the filter, so the map must too.
    const kept = $derived(setting().kept);
    $effect(() => {
      if (kept) untrack(() => this.mask && this.behind && !this.behind.ids && this.select(this.mask));
    });
  }

  select(chosen: Mask | undefined, how: Combining = 'replace'): void {
    const [{ address, count, scope, kept }, before] = [this.#setting(), how === 'replace' ? undefined : this.mask];
    const mask = maskWhere(count, (point) =>
      chosen?.[point] ? how !== 'remove' && (!kept || kept[point]) : before?.[point],
    );
    this.mask = mask.includes(1) ? mask : undefined;
    const done = this.#ask(async (signal) => {
      const asked = { ...address, points: packMask(mask), where: scope?.where, most: MOST_SHARED };
      const behind = this.mask && (await query('lookup map selection', asked, signal));
      if (signal.aborted) return;
      this.behind = behind;
      if (scope) scope.selected = this.#shared = behind?.ids ?? [];
    });
    if (scope) scope.selecting = done;
  }

  selectPoints(points: readonly number[], how?: Combining): void {
    const mask = new Uint8Array(this.#setting().count);
    for (const point of points) mask[point] = 1;
    this.select(mask, how);
  }

  /** For the selection bar: the map's own ids in a dataset, and otherwise those of the records. */
  async ids(): Promise<string[]> {
    const [{ address, scope }, points] = [this.#setting(), packMask(this.mask ?? new Uint8Array())];
    if (scope) return query('lookup map ids', { path: address.path, points });
    return (await query('lookup map selection', { ...address, points })).ids ?? [];
  }

  #adopt(ids: readonly string[]): void {
    const { address, count } = this.#setting();
    this.#shared = ids;
    void this.#ask(async (signal) => {
      const asked = { path: address.path, dataset: address.dataset as string, ids: [...ids] };
      const mask = ids.length > 0 ? unpackMask(await query('lookup map samples', asked, signal), count) : undefined;
      if (!signal.aborted) [this.mask, this.behind] = mask?.includes(1) ? [mask, { count: ids.length, ids }] : [];
    });
  }

  /** The newest request wins. */
  #ask(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    this.#request?.abort();
    const { signal } = (this.#request = new AbortController());
    return work(signal).catch((error) => void (signal.aborted || workbench.report(error)));
  }
}
