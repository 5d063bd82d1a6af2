// What all views of one dataset share: its filter, its selection and its tags.
import { counted } from '../../core/base/wording.ts';
import type { SampleSet } from '../../core/tools/browsing/sample-sets.ts';
import type { TagChange } from '../../core/tools/browsing/set-tags.ts';
import { query } from './bridge.ts';
import { saveSetting, setting } from './settings.ts';
import { changes } from './undo.svelte.ts';

/** One condition of a filter. All of them must hold. */
export interface FilterRule {
  /** The control that owns it, such as `field:width`, `words` or `clean:duplicates`. A filter has each key once. */
  key: string;
  /** For its chip and the cleaning account: `width 200 to 640`. */
  label: string;
  /** As `--where` takes it. */
  sql: string;
  /** What the control needs to show itself again, as plain JSON. */
  value?: unknown;
}

function isCleaning({ key }: FilterRule): boolean {
  return key.startsWith('clean:');
}

export function whereOf(rules: readonly FilterRule[]): string | undefined {
  const parts = rules.map(({ sql }) => (rules.length > 1 && /\bOR\b/i.test(sql) ? `(${sql})` : sql));
  return parts.join(' AND ') || undefined;
}

export class DatasetScope {
  readonly path: string;
  #rules = $state.raw<FilterRule[]>([]);
  /** The ids of samples. */
  selected = $state.raw<readonly string[]>([]);
  /** The samples of the latest search's hits, best first. */
  hits = $state.raw<readonly string[]>([]);
  /** Rises when the dataset's tags or fields have changed. Read it wherever they are loaded. */
  revision = $state(0);

  readonly where = $derived(whereOf(this.#rules));

  constructor(path: string) {
    this.path = path;
    this.#rules = setting<FilterRule[]>(`filter:${path}`) ?? [];
  }

  get rules(): readonly FilterRule[] {
    return this.#rules;
  }

  rule(key: string): FilterRule | undefined {
    return this.#rules.find((rule) => rule.key === key);
  }

  /** A rule keeps its place when it changes. Without one, the key's rule is removed. */
  setRule(key: string, rule?: Omit<FilterRule, 'key'>): void {
    const [place, added] = [this.#rules.findIndex((other) => other.key === key), rule ? [{ ...rule, key }] : []];
    this.setRules(place < 0 ? [...this.#rules, ...added] : this.#rules.toSpliced(place, 1, ...added), key);
  }

  /** The cleaning rules took work, so they go only once nothing else is left to clear. */
  clear(): void {
    this.setRules(this.onlyCleans ? [] : this.#rules.filter(isCleaning));
  }

  /** For a list that the filter has emptied. Removing them all is one `clear`. */
  get chips(): { label: string; remove(): void }[] {
    return this.#rules.map(({ label }, place) => ({ label, remove: () => place === 0 && this.clear() }));
  }

  get onlyCleans(): boolean {
    return this.#rules.every(isCleaning);
  }

  setRules(rules: readonly FilterRule[], gesture?: string): void {
    const [before, after] = [this.#rules, $state.snapshot(rules) as FilterRule[]];
    if (JSON.stringify(before) === JSON.stringify(after)) return;
    this.#show(after);
    changes.add({
      label: 'the change of filter',
      gesture,
      undo: () => this.#show(before),
      redo: () => this.#show(after),
    });
  }

  /** For a rule that follows from something else that the user did. It is no step of undo, which must reach that. */
  imply(rule: FilterRule): void {
    if (!this.rule(rule.key)) this.#show([...this.#rules, rule]);
  }

  #show(rules: FilterRule[]): void {
    saveSetting(`filter:${this.path}`, (this.#rules = rules));
  }

  /** Selects the samples that these records of an attachment stand for. */
  selectRecords(of: string | undefined, ids: readonly string[]): Promise<void> {
    const asked = (this.#asked = {});
    const isKnown = of === undefined || ids.length === 0;
    const select = async (): Promise<void> => {
      const found = isKnown ? ids : await query('lookup sample ids', { path: this.path, of, ids: [...ids] });
      if (asked === this.#asked) this.selected = found;
    };
    return (this.selecting = select());
  }

  /** Settles when `selected` is up to date. */
  selecting: Promise<void> | undefined;
  #asked: object | undefined;

  /** Returns how many samples changed. */
  async tag(tag: string, set: SampleSet, tagged = true): Promise<number> {
    const apply = async (some: SampleSet | { packed: string }, to: boolean): Promise<TagChange> => {
      const changed = await query('lookup tag samples', { path: this.path, tag, tagged: to, ...some });
      this.revision++;
      return changed;
    };
    const { count, packed } = await apply(set, tagged);
    const label = `${tagged ? 'tagging' : 'untagging'} ${counted(count, 'sample')}`;
    if (count > 0)
      changes.add({ label, undo: () => apply({ packed }, !tagged), redo: () => apply({ packed }, tagged) });
    return count;
  }
}

// Not reactive, since a scope is made while a view is drawn, and then stays.
// eslint-disable-next-line svelte/prefer-svelte-reactivity
const scopes = new Map<string, DatasetScope>();

export function scopeAt(path: string): DatasetScope {
  let scope = scopes.get(path);
  // A root of its own, so that it outlives the view that first asked for it.
  if (!scope) $effect.root(() => void scopes.set(path, (scope = new DatasetScope(path))));
  return scope as DatasetScope;
}
