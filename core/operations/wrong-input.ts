// A reader that is given a plan or a package can only say that it is not what it reads. This says what it is.
import { BoxwoodError, type ErrorCode } from '../base/errors.ts';
import { detectKind, type Kind } from '../tools/inspection/kinds.ts';
import { flagOf, type FieldSpec } from './spec.ts';

/** These are not about what an input holds. */
const UNRELATED: ErrorCode[] = [
  'not-found',
  'permission-denied',
  'io-error',
  'output-exists',
  'output-conflict',
  'out-of-memory',
];

const EXPLANATIONS: Partial<Record<Kind, { what: string; hint: string }>> = {
  plan: {
    what: 'a batch plan, which holds only ids',
    hint: 'Give a DB that it was made from; "boxwood inspect" names them.',
  },
  package: {
    what: 'a package',
    hint: 'Give a dataset inside it; "tar -xf" unpacks one, and "boxwood inspect" lists what it holds.',
  },
};

/** `error`, or a plainer one if it is about an input of a kind that its field does not take. */
export async function explainWrongInput(
  error: BoxwoodError,
  input: Record<string, unknown>,
  fields: FieldSpec[],
): Promise<BoxwoodError> {
  const { path } = error.place;
  const field = fields.find(({ name, accepts }) => accepts && [input[name]].flat().includes(path));
  if (!path || !field || field.asGiven || UNRELATED.includes(error.code)) return error;
  const refused = (Object.keys(EXPLANATIONS) as Kind[]).filter((kind) => !field.accepts?.includes(kind));
  const found = await detectKind(path, refused).catch(() => undefined);
  const explanation = found && EXPLANATIONS[found.kind];
  if (!explanation) return error;
  const taker = field.positional ? 'this command' : flagOf(field.name);
  const reason = `this is ${explanation.what}; ${taker} takes ${field.accepts?.join(' or ')}`;
  return new BoxwoodError('unknown-format', reason, { path }, { hint: explanation.hint, cause: error });
}
