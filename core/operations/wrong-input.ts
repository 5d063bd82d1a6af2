// A reader that is given a plan or a package can only say that it is not what it reads. This says what it is.
import { BoxwoodError, type ErrorCode } from '../base/errors.ts';
import { isPlanFile } from '../data/plans/plan-file.ts';
import { packageKind } from '../tools/manifests/describe.ts';
import { flagOf, type FieldSpec } from './spec.ts';

/** These are not about what an input holds. */
const UNRELATED: ErrorCode[] = ['not-found', 'permission-denied', 'io-error', 'output-exists', 'output-conflict'];

const KINDS = [
  {
    kind: 'plan',
    matches: isPlanFile,
    what: 'a batch plan, which holds only ids',
    hint: 'Give a DB that it was made from; "boxwood inspect" names them.',
  },
  {
    kind: 'package',
    matches: packageKind.matches,
    what: 'a package',
    hint: 'Give a dataset inside it; "tar -xf" unpacks one, and "boxwood inspect" lists what it holds.',
  },
];

/** `error`, or a plainer one if it is about an input of a kind that its field does not take. */
export async function explainWrongInput(
  error: BoxwoodError,
  input: Record<string, unknown>,
  fields: FieldSpec[],
): Promise<BoxwoodError> {
  const { path } = error.place;
  const field = fields.find(({ name, accepts }) => accepts && [input[name]].flat().includes(path));
  if (!path || !field || field.asGiven || UNRELATED.includes(error.code)) return error;
  for (const { kind, matches, what, hint } of KINDS) {
    if (
      field.accepts?.includes(kind) ||
      !(await Promise.resolve(path)
        .then(matches)
        .catch(() => false))
    )
      continue;
    const taker = field.positional ? 'this command' : flagOf(field.name);
    const reason = `this is ${what}; ${taker} takes ${field.accepts?.join(' or ')}`;
    return new BoxwoodError('unknown-format', reason, { path }, { hint, cause: error });
  }
  return error;
}
