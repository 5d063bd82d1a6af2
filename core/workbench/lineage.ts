// The history of jobs, read as steps that make and use paths. The window imports this.
import type { FieldSpec, OperationSpec } from '../operations/spec.ts';
import type { Job, HistoryStep } from './model.ts';

/** Every finished step, oldest first. A job that ran a recipe gives the recipe's steps. */
export function stepsOf(jobs: Job[]): HistoryStep[] {
  return jobs.flatMap(({ status, steps, operation, input, made }) =>
    status === 'done' ? (steps ?? { operation, input, path: made.at(0) }) : [],
  );
}

/** The step that last made `path`, and before it those that made its inputs. */
export function stepsBehind(path: string, steps: HistoryStep[], specs: OperationSpec[]): HistoryStep[] {
  const behind: HistoryStep[] = [];
  let wanted = [path];
  for (const step of steps.toReversed()) {
    const outputs = step.path ? [step.path] : pathsOf(step, specs, 'output');
    const rest = wanted.filter((each) => !outputs.some((output) => overlap(output, each)));
    if (rest.length === wanted.length || !specs.find(({ name }) => name === step.operation)?.writes) continue;
    behind.unshift(step);
    wanted = [...rest, ...pathsOf(step, specs, 'input')];
  }
  return behind;
}

export function fieldsOf({ operation }: HistoryStep, specs: OperationSpec[]): FieldSpec[] {
  return specs.find(({ name }) => name === operation)?.fields ?? [];
}

export function pathsOf(step: HistoryStep, specs: OperationSpec[], side: 'input' | 'output'): string[] {
  return fieldsOf(step, specs)
    .filter(({ role }) => role?.startsWith(side))
    .flatMap(({ name }) => (step.input[name] as string | string[] | undefined) ?? []);
}

/** An image DB is named by its folder or by the variant inside it. */
function overlap(a: string, b: string): boolean {
  return `${a}/`.startsWith(`${b}/`) || `${b}/`.startsWith(`${a}/`);
}
