// Messages are written for the terminal. This says them in the words of the window's forms. The window imports this.
import type { ErrorData } from '../base/errors.ts';
import { flagOf, type FieldSpec, type OperationSpec } from '../operations/spec.ts';

/** What has no counterpart in a form, or a better one on the page. */
const PHRASES: [RegExp, string][] = [
  [/Run the command with --verbose and report what it prints/g, 'Copy the details, and report them'],
  [/Run "boxwood check --repair"/g, 'Use “Repair”'],
  [/Run "boxwood setup --[a-z-]+"(.*?)\.( In a checkout.*)?$/gm, 'Install GPU support$1, as the setup guide says.'],
  [
    / With xvfb, "boxwood open.*| "boxwood open" shows it\.|; --json gives all|; all with --json or --out| \(the command prints the rest\)/g,
    '',
  ],
  [/; --force replaces it(?:, and|(?!,))/g, ';'],
  [/; "tar -xf" unpacks one, and "boxwood inspect" lists what it holds/g, ', once it is unpacked'],
  [/ without --sparse/g, ' as a plain file'],
  [/,? (?:such as|as in) --sbatch=[^\s.;]+/g, ''],
  [/--force starts again/g, 'replacing it starts again'],
  [/\bthis command takes/g, 'this takes'],
  [/\bThe flags that/g, 'The options that'],
  [/;$/g, ''],
];

const COMMAND = /(?<run>\b[Rr]un )?["`]boxwood (?<words>[^"`]+)["`]/;
const FLAG =
  /(?<verb>\b(?:[Gg]ive|[Aa]dd|[Ll]eave out) )?(?<![^\s(])(?<flag>--[a-z][a-z\d]*(?:-[a-z\d]+)*|-k)(?![\w/=-]|\.\w)/;
const VALUE = /(?: (?<value>"[^"]*"|'[^']*'|[\w-]+(?:[.,][\w-]+)*))?/;
/** Any other quoted text is the user's, and is matched only to be passed over. */
const TERMINAL_WORDS = new RegExp(`${COMMAND.source}|${FLAG.source}${VALUE.source}|"(?:[^"\\\\\\n]|\\\\.)*"`, 'g');
/** What messages give as the value of a field that takes any text. */
const LITERAL_VALUE = /^(["'\d]|-\d|none$)|[_.\d]|-(?:base)-/;
const PLACEHOLDER = /^[A-Z]+(,[A-Z]+)*$/;

export interface PlainError {
  reason: string;
  /** The file's name, and the place in it. */
  where: string;
  hint?: string;
  /** The operations that it advises. */
  advised: OperationSpec[];
}

/** `operation` is the one that spoke. Without it, a field has the label that most forms give it. */
export function plainWords(text: string, specs: readonly OperationSpec[], operation?: string): string {
  const own = specs.find(({ name }) => name === operation);
  const phrased = PHRASES.reduce((said, [pattern, words]) => said.replace(pattern, words), text);
  const named = phrased.replace(/^[A-Z_]+(?=: | is required)/, (valueName) => {
    const field = own?.fields.find((each) => each.positional && each.valueName === valueName);
    return field ? quoted(field.label) : valueName;
  });
  const said = named.replace(TERMINAL_WORDS, (whole, ...rest) => {
    const { run, words, verb, flag, value } = rest.at(-1) as Record<string, string | undefined>;
    if (words) return commandWords(words, run, specs) ?? whole;
    const field = flag && fieldOf(flag, value, own, specs);
    return field ? fieldWords(field, flag, verb, value) : whole;
  });
  return said.replaceAll('. the filter “', '. The filter “');
}

/** For a warning or a line of a report, which may begin with a long path. */
export function plainNote(text: string, specs: readonly OperationSpec[], operation?: string): string {
  const [, where, reason] = /^(\/[^:\n]+): (.+)$/.exec(text) ?? [];
  if (where) return `${sentence(plainWords(reason, specs, operation))} (${shortPlace(where)})`;
  return plainWords(text.replace(/^\/\S*\/(?=[^\s/]+ )/, ''), specs, operation);
}

export function plainError(error: ErrorData, specs: readonly OperationSpec[], operation?: string): PlainError {
  const { code, message, reason, hint, place } = error;
  const where = message.endsWith(`: ${reason}`) ? message.slice(0, -reason.length - 2) : '';
  const commands = `${reason} ${hint}`.matchAll(new RegExp(COMMAND, 'g'));
  return {
    reason: sentence(plainNote(reason, specs, operation)),
    // Of a path that is not there, any part may be the wrong one.
    where: place.path && code !== 'not-found' ? where.replace(place.path, (path) => shortPlace(path)) : where,
    hint: hint && sentence(plainWords(hint, specs, operation)),
    advised: [...new Set([...commands].flatMap(({ groups }) => specOf(groups?.words ?? '', specs) ?? []))],
  };
}

const quoted = (label: string): string => `“${label}”`;
/** A file's or a field's name is not capitalised. */
const sentence = (text: string): string => text.replace(/^[a-z](?=[a-z']*(?: |$))/, (first) => first.toUpperCase());
const shortPlace = (where: string): string => where.replace(/^[^"]*\/(?=[^/])/, '');

function specOf(words: string, specs: readonly OperationSpec[]): OperationSpec | undefined {
  return specs.find(({ name }) => `${words} `.startsWith(`${name} `));
}

function commandWords(words: string, run: string | undefined, specs: readonly OperationSpec[]): string | undefined {
  const spec = specOf(words, specs);
  if (!spec) return undefined;
  const options = (words.match(/--[a-z-]+(?: (?!--)\S+)?/g) ?? []).filter((option) => !/^--(out|force)\b/.test(option));
  const said = options.map((option) => plainWords(option, specs, spec.name)).join(' and ');
  return `${run?.replace('Run', 'Use').replace('run', 'use') ?? ''}${quoted(spec.title)}${said && ` and its ${said}`}`;
}

function fieldOf(
  flag: string,
  word = '',
  own: OperationSpec | undefined,
  specs: readonly OperationSpec[],
): FieldSpec | undefined {
  const isIt = ({ name }: FieldSpec): boolean => [flag, flag.replace('--no-', '--')].includes(flagOf(name));
  const all = specs.flatMap(({ fields }) => fields.filter(isIt));
  const uses = (field: FieldSpec): number => all.filter(({ label }) => label === field.label).length;
  return (
    own?.fields.find(isIt) ??
    all.find(({ choices }) => choices?.includes(word)) ??
    all.toSorted((a, b) => uses(b) - uses(a)).at(0)
  );
}

/** `word` follows the flag, and may be its value or the rest of the sentence. */
function fieldWords(field: FieldSpec, flag: string, verb = '', word = ''): string {
  const isSwitch = field.type === 'boolean';
  const isValue = !isSwitch && (field.choices?.includes(word) ?? LITERAL_VALUE.test(word));
  const value = isValue ? word.replace(/^["'](.*)["']$/, '$1') : '';
  const rest = word && !isValue && !PLACEHOLDER.test(word) ? ` ${word}` : '';
  if (field.name === 'where' && value) return `${verb}the filter ${quoted(value)}`;
  const isOff = /^leave/i.test(verb) || flag !== flagOf(field.name);
  const action = isSwitch ? `turn ${isOff ? 'off' : 'on'} ` : isOff ? 'clear ' : 'set ';
  const said = !verb ? '' : /^[A-Z]/.test(verb) ? sentence(action) : action;
  return (
    said + (verb && value ? `${quoted(field.label)} to ${value}` : quoted(field.label + (value && `: ${value}`))) + rest
  );
}
