// The cleaning rules, as rules of a dataset's filter.
import { NOT_LEFT_OUT } from '../../../core/data/datasets/left-out.ts';
import { quoteName, quoteText } from '../../../core/data/datasets/schema.ts';
import { NO_COPY, NO_LEAK } from '../../../core/tools/browsing/cleaning/rule-sql.ts';
import type { DatasetScope, FilterRule } from '../../state/scope.svelte.ts';

/** In the order in which they apply. */
export const RULE_TITLES = {
  problems: 'Problems',
  duplicates: 'Duplicates',
  leaks: 'Leaks',
  small: 'Small photos',
  score: 'Low scores',
  'left-out': 'Left out by hand',
};
export type RuleName = keyof typeof RULE_TITLES;
export const RULE_NAMES = Object.keys(RULE_TITLES) as RuleName[];

/** Those that remove only what nobody wants to train on. */
export const RECOMMENDED: RuleName[] = ['problems', 'duplicates', 'leaks', 'left-out'];

export interface ScoreCut {
  field: string;
  cut: number;
  keepsUnscored: boolean;
}

/** What the rules' controls are set to. */
export interface RuleValues {
  /** The kinds that stay in. */
  problems: string[];
  /** The shorter side, in pixels. */
  small: number;
  score?: ScoreCut;
}

export const DEFAULT_VALUES: RuleValues = { problems: [], small: 200 };

export function keyOf(name: RuleName): string {
  return `clean:${name}`;
}

/** Other names may be words of SQL. */
function columnOf(field: string): string {
  return /^\w*(score|similarity)$/.test(field) && !/^\d/.test(field) ? field : quoteName(field);
}

/** Undefined for a score that has no cut yet. */
export function ruleOf(name: RuleName, values: RuleValues): FilterRule | undefined {
  const rule = (label: string, sql: string, value?: unknown): FilterRule => ({ key: keyOf(name), label, sql, value });
  const { problems, small, score } = values;
  switch (name) {
    case 'problems': {
      const allowed = problems.length > 0 ? ` OR problem IN (${problems.map(quoteText).join(', ')})` : '';
      return rule(allowed ? 'some problems removed' : 'no problems', `problem IS NULL${allowed}`, problems);
    }
    case 'duplicates':
      return rule('no duplicates', NO_COPY);
    case 'leaks':
      return rule('no leaks', NO_LEAK);
    // A conversation may have no photo, and a photo that cannot be measured is not known to be small.
    case 'small':
      return rule(`photos of ${small} px or more`, `min(width, height) >= ${small} OR width IS NULL`, small);
    case 'score': {
      if (!score) return undefined;
      const column = columnOf(score.field);
      const sql = `${column} >= ${score.cut}${score.keepsUnscored ? ` OR ${column} IS NULL` : ''}`;
      return rule(`${score.field} ${score.cut} or more`, sql, score);
    }
    case 'left-out':
      return rule('not left out', NOT_LEFT_OUT);
  }
}

/** As one step of undo. A rule that is on keeps its setting. */
export function switchOn(scope: DatasetScope, names: readonly RuleName[]): void {
  const added = names.flatMap((name) => (scope.rule(keyOf(name)) ? [] : (ruleOf(name, DEFAULT_VALUES) ?? [])));
  scope.setRules([...scope.rules, ...added]);
}

/** Each rule is one line of an export's card, as it is one of the account. */
export function exportWhere(conditions: readonly string[]): string | undefined {
  return conditions.map((sql) => (/\b(AND|OR)\b/i.test(sql) ? `(${sql})` : sql)).join(' AND ') || undefined;
}
