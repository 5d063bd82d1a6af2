// An operation as plain data: enough to build its command, its form and its help. The window may import this.
import type { Kind } from '../tools/inspection/kinds.ts';

export interface FieldSpec {
  /** The input's property, such as `maxTokens`. Its flag is `--max-tokens`. */
  name: string;
  label: string;
  help: string;
  type: 'string' | 'number' | 'integer' | 'size' | 'boolean' | 'choice';
  choices?: string[];
  /** What a form calls each of them. */
  choiceNames?: string[];
  /** Takes one or more values. */
  list: boolean;
  required: boolean;
  positional: boolean;
  default?: unknown;
  /** For a field without `default`: a few words on what holds if it is left out. A form's placeholder. */
  defaultText?: string;
  /** `input` and `output` are paths. `input-or-name` is a path if it exists, and otherwise a name such as a model's. */
  role?: 'input' | 'output' | 'input-or-name';
  /** For paths: what a file dialog should pick. Absent means either. */
  pick?: 'file' | 'folder';
  /** For inputs: the kinds of data that a form should offer. */
  accepts?: Kind[];
  /** Takes the path literally. Otherwise `db/data.mdb`, or a folder that holds only `db`, means the DB `db`. */
  asGiven?: boolean;
  /** For outputs: the path that a form fills in. `{input}` stands for the first input's name: `img_db/{input}`. */
  suggest?: string;
  /** In place of `suggest`, by the kind of the first input. */
  suggestByKind?: Partial<Record<Kind, string>>;
  /** Stands for the value in help: `DIR`, `N`. */
  valueName: string;
  /** Forms tuck it away. */
  advanced: boolean;
}

export interface OperationSpec {
  name: string;
  title: string;
  summary: string;
  examples: string[];
  mode: 'job' | 'query' | 'lookup';
  /** Whether it has an output, or changes its input. */
  writes: boolean;
  fields: FieldSpec[];
}

/** A step that a result leads to, with as much of its input as is known. */
export interface NextStep {
  label: string;
  operation: string;
  input: Record<string, unknown>;
}

export function fullHelp({ help, defaultText }: FieldSpec): string {
  return defaultText ? `${help} (default: ${defaultText})` : help;
}

export function flagOf(fieldName: string): string {
  return (fieldName.length === 1 ? '-' : '--') + fieldName.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
}

/** Makes any text one word for a POSIX shell. */
export function shellQuote(word: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** The arguments that repeat an action. Defaults are left out, and a missing required value shows as its name. */
export function commandArguments(spec: OperationSpec, input: Record<string, unknown>): string[] {
  const positionals: string[] = [];
  const flags: string[] = [];
  for (const field of spec.fields) {
    const value = input[field.name] ?? (field.required ? field.valueName : undefined);
    if (value === undefined || JSON.stringify(value) === JSON.stringify(field.default)) continue;
    const words = [value]
      .flat()
      .map((item) => (field.role && looksLikeFlag(String(item)) ? `./${item}` : String(item)));
    const flag = flagOf(field.name);
    if (field.positional) positionals.push(...words);
    else if (field.type === 'boolean') flags.push(...(value ? [flag] : field.default ? [`--no-${flag.slice(2)}`] : []));
    else if (words.some(looksLikeFlag)) flags.push(...words.map((word) => `${flag}=${word}`));
    else if (words.length > 0) flags.push(flag, ...words);
  }
  return [...spec.name.split(' '), ...positionals, ...flags];
}

export function commandLine(spec: OperationSpec, input: Record<string, unknown>): string {
  return ['boxwood', ...commandArguments(spec, input)].map(shellQuote).join(' ');
}

function looksLikeFlag(word: string): boolean {
  return word.startsWith('-');
}

/** `2G` as bytes, in powers of 1024. NaN if it is no size. */
export function parseSize(text: string): number {
  const match = /^(\d+(?:\.\d+)?) ?(?:([KMGT])i?)?B?$/i.exec(text.trim());
  return match ? Math.round(Number(match[1]) * 1024 ** ' KMGT'.indexOf(match[2]?.toUpperCase() ?? ' ')) : NaN;
}
