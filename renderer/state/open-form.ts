import type { OperationSpec } from '../../core/operations/spec.ts';
import { navigation } from './navigation.svelte.ts';
import { workbench } from './workbench.svelte.ts';

/** The form starts with the item in sight or else its dataset, if it takes one of that kind. */
export function openFormHere({ name, fields }: OperationSpec): void {
  const item = workbench.shown;
  const dataset = item && workbench.ownerOf(item);
  const inputs = [item, dataset].flatMap((each) => {
    const field = each && fields.find(({ accepts }) => accepts?.includes(each.kind));
    return field ? [{ [field.name]: field.list ? [each.path] : each.path }] : [];
  });
  const where =
    dataset && fields.some((field) => field.name === 'where') ? workbench.scopeOf(dataset)?.where : undefined;
  const input = Object.assign({}, ...inputs.toReversed()) as Record<string, unknown>;
  navigation.openForm(name, where && Object.values(input).flat().includes(dataset?.path) ? { ...input, where } : input);
}
