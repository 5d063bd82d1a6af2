// The rules that an export of a dataset obeys, and their account. The Clean and Export tabs both show it.
import { untrack } from 'svelte';
import { formatCount } from '../../../core/base/wording.ts';
import type { DatasetDescription } from '../../../core/data/datasets/describe.ts';
import type { Account } from '../../../core/tools/browsing/cleaning/account.ts';
import { LEFT_OUT_TAG } from '../../../core/workbench/model.ts';
import { Loader } from '../../shared/loader.svelte.ts';
import { query } from '../../state/bridge.ts';
import { scopeAt, type DatasetScope, type FilterRule } from '../../state/scope.svelte.ts';
import { viewState } from '../../state/view-state.svelte.ts';
import { DEFAULT_VALUES, exportWhere, keyOf, RECOMMENDED, RULE_NAMES, RULE_TITLES, ruleOf } from './rules.ts';
import type { RuleName, RuleValues } from './rules.ts';

export interface Step {
  key: string;
  /** Absent for a rule that another view has put in the filter. */
  name?: RuleName;
  title: string;
  /** Absent while the dataset lacks what the rule needs. */
  sql?: string;
  isOn: boolean;
}

type ByKey = Record<string, number | undefined>;

/** The field that a command must have set before a rule can apply. */
const NEEDS: Partial<Record<RuleName, string>> = {
  problems: 'problem',
  duplicates: 'duplicate_of',
  leaks: 'leak',
  small: 'width',
};

export function isSearch({ key, sql = '' }: { key: string; sql?: string }): boolean {
  return key === 'words' || /^has_words\('[^']*'\)$/.test(sql);
}

/** Create it while a view initialises. */
export class Cleaning {
  readonly path: string;
  readonly scope: DatasetScope;
  readonly account: Loader<Pick<Account, 'total' | 'left'> & Record<'removed' | 'matched', ByKey>>;
  /** The groups of duplicates that vanish, since another rule removes the one that they keep. */
  readonly lostGroups: Loader<number>;
  readonly #describe: () => DatasetDescription;
  /** Once the user has switched that rule here, only they and their undo do. */
  #isLeftOutByHand = false;
  readonly #view = viewState(
    {
      /** For the rules that are off. */
      ruleValues: DEFAULT_VALUES,
      /** By their SQL: whether the filter's other rules apply to an export, where the user has said. */
      otherRules: {} as Record<string, boolean | undefined>,
      keepsLeftOut: false,
    },
    { undoable: ['otherRules'] },
  );

  readonly steps: Step[] = $derived.by(() => {
    const own = RULE_NAMES.map((name): Step => {
      const active = this.scope.rule(keyOf(name));
      const sql = (active ?? this.#ruleFor(name))?.sql;
      return { key: keyOf(name), name, title: RULE_TITLES[name], sql, isOn: active !== undefined };
    });
    const others = this.scope.rules.filter((rule) => !own.some(({ key }) => key === rule.key));
    // A search is a passing thing, so it narrows an export only when the user says so.
    const applies = (rule: FilterRule): boolean => this.#view.otherRules[rule.sql] ?? !isSearch(rule);
    return [
      ...own,
      ...others.map((rule) => ({ key: rule.key, title: rule.label, sql: rule.sql, isOn: applies(rule) })),
    ];
  });

  readonly applied = $derived(this.steps.filter((step): step is Step & { sql: string } => step.isOn));
  readonly where = $derived(exportWhere(this.applied.map(({ sql }) => sql)));
  readonly besideDuplicates = $derived(this.applied.filter(({ name }) => name !== 'duplicates'));

  /** The recommended rules that are off, though they would remove something. */
  readonly neglected = $derived.by(() =>
    RECOMMENDED.filter((name) => !this.isOn(name) && this.account.value?.removed[keyOf(name)]),
  );

  constructor(path: string, describe: () => DatasetDescription) {
    this.path = path;
    this.scope = scopeAt(path);
    this.#describe = describe;

    const asked = $derived(JSON.stringify(this.steps.flatMap(({ key, sql, isOn }) => (sql ? { key, sql, isOn } : []))));
    this.account = new Loader(async (signal) => {
      void this.scope.revision;
      const rules = JSON.parse(asked) as Required<Pick<Step, 'key' | 'sql' | 'isOn'>>[];
      const { removed, matched, ...counts } = await query('lookup account', { path, rules }, signal);
      const byKey = (each: number[]): ByKey => Object.fromEntries(rules.map(({ key }, place) => [key, each[place]]));
      return { ...counts, removed: byKey(removed), matched: byKey(matched) };
    });
    this.lostGroups = new Loader((signal) => {
      void this.scope.revision;
      const rules = this.besideDuplicates.map(({ sql }) => sql);
      return this.isOn('duplicates') ? query('lookup lost groups', { path, rules }, signal) : undefined;
    });

    // Whoever leaves a sample out means it for the export, and need not say so twice.
    const leftOut = $derived(describe().tags[LEFT_OUT_TAG] ?? 0);
    $effect(() => {
      if (leftOut === 0 || this.isOn('left-out') || this.#isLeftOutByHand) return;
      untrack(() => this.#view.keepsLeftOut || this.scope.imply(ruleOf('left-out', DEFAULT_VALUES) as FilterRule));
    });
  }

  get description(): DatasetDescription {
    return this.#describe();
  }

  /** A source may have a column of the same name, which is no finding. */
  hasMeasured(field: string): boolean {
    return this.description.fields.some(({ name, origin }) => name === field && origin !== 'source');
  }

  isOn(name: RuleName): boolean {
    return this.scope.rule(keyOf(name)) !== undefined;
  }

  /** A sentence on why the account counts fewer samples for a rule than it finds, if it does. */
  overlapOf(name: RuleName): string {
    const { matched, removed } = this.account.value ?? {};
    const count = (matched?.[keyOf(name)] ?? 0) - (removed?.[keyOf(name)] ?? 0);
    return count > 0 ? `Other rules remove ${formatCount(count)} of them already.` : '';
  }

  /** Those that are on, and apply before this one. */
  rulesBefore(name: RuleName): string[] {
    return this.steps.slice(0, RULE_NAMES.indexOf(name)).flatMap(({ isOn, sql }) => (isOn && sql) || []);
  }

  value<Name extends keyof RuleValues>(name: Name): RuleValues[Name] {
    return (this.scope.rule(keyOf(name))?.value as RuleValues[Name] | undefined) ?? this.#view.ruleValues[name];
  }

  /** Sets a rule's control without switching the rule on. */
  suggest<Name extends keyof RuleValues>(name: Name, value: RuleValues[Name]): void {
    this.#view.ruleValues = { ...this.#view.ruleValues, [name]: value };
  }

  /** Whoever moves a rule's control wants the rule. */
  set<Name extends keyof RuleValues>(name: Name, value: RuleValues[Name]): void {
    this.suggest(name, value);
    this.scope.setRule(keyOf(name), this.#ruleFor(name));
  }

  toggle({ key, name, sql, isOn }: Step): void {
    if (name === 'left-out') [this.#view.keepsLeftOut, this.#isLeftOutByHand] = [isOn, true];
    if (name) this.scope.setRules(isOn ? this.scope.rules.filter((rule) => rule.key !== key) : this.#with(name));
    else if (sql) this.#view.otherRules = { ...this.#view.otherRules, [sql]: !isOn };
  }

  #with(name: RuleName): FilterRule[] {
    return [this.scope.rules, this.#ruleFor(name) ?? []].flat();
  }

  #ruleFor(name: RuleName): FilterRule | undefined {
    const { fields, tags } = this.description;
    const [needed, values] = [NEEDS[name], this.#view.ruleValues];
    if (needed && !this.hasMeasured(needed)) return undefined;
    if (name === 'left-out' && !Object.hasOwn(tags, LEFT_OUT_TAG)) return undefined;
    if (name === 'score' && !fields.some((field) => field.name === values.score?.field)) return undefined;
    return ruleOf(name, values);
  }
}
