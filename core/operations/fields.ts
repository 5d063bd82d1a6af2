// The pieces from which operations build their input and result schemas.
import * as z from 'zod';
import { flagOf, parseSize, type FieldSpec } from './spec.ts';

type FieldNotes = Partial<
  Omit<FieldSpec, 'name' | 'help' | 'choices' | 'list' | 'required' | 'positional' | 'default'>
>;

const notesBySchema = new WeakMap<z.ZodType, FieldNotes & { help: string }>();

/** Describes one input. Wrap the finished schema, after `.optional()` or `.default()`. */
export function field<Schema extends z.ZodType>(schema: Schema, help: string, notes: FieldNotes = {}): Schema {
  const own = schema.clone(); // Fields may share a schema.
  notesBySchema.set(own, { help, ...notes });
  return own;
}

export const path = z.string().min(1, 'must not be empty');
export const paths = z.array(path).min(1, 'needs at least one path');
export const positiveInteger = z.int('must be a whole number').min(1, 'must be at least 1');
export const wholeNumber = z.int('must be a whole number').min(0, 'must not be negative');
export const share = z.number('must be a number').gt(0, 'must be above 0').max(1, 'must be at most 1');
/** Bytes, or text such as `2G`. Give its field `type: 'size'`. */
export const size = z
  .union([z.number(), z.string().transform(parseSize)])
  .pipe(z.number('must be a size such as 512M or 2G').positive());

/** Notes that many fields have. */
export const ADVANCED = { advanced: true };
export const INPUT_FILE: FieldNotes = { role: 'input', pick: 'file' };
export const INPUT_FOLDER: FieldNotes = { role: 'input', pick: 'folder' };
export const TEXT_DB: FieldNotes = { ...INPUT_FOLDER, label: 'Text DB', accepts: ['text-db'] };
export const IMAGE_DB: FieldNotes = { ...INPUT_FOLDER, label: 'Image DB', accepts: ['image-db'] };
export const ANY_DB: FieldNotes = { ...INPUT_FOLDER, valueName: 'DB', accepts: ['image-db', 'text-db'] };

/** An optional file that forms tuck away. */
export function extraFile(help: string, notes: FieldNotes = {}): z.ZodOptional<z.ZodString> {
  return field(path.optional(), help, { ...INPUT_FILE, ...ADVANCED, ...notes });
}

export function optionalOutput(pick: 'file' | 'folder', help: string, suggest?: string): z.ZodOptional<z.ZodString> {
  return field(path.optional(), help, { role: 'output', pick, label: `Output ${pick}`, suggest });
}

export function flag(help: string, notes: FieldNotes = {}): z.ZodDefault<z.ZodBoolean> {
  return field(z.boolean().default(false), help, notes);
}

export function outputFolder(help: string, suggest: string): z.ZodString {
  return field(path, help, { role: 'output', pick: 'folder', label: 'Output folder', suggest });
}

export function outputFile(help: string, suggest: string): z.ZodString {
  return field(path, help, { role: 'output', pick: 'file', label: 'Output file', suggest });
}

/** These mean the same everywhere. A command that has no use for one accepts and ignores it. */
export const common = {
  force: flag('Replace the output if it exists', { label: 'Replace existing output', advanced: true }),
  skipBad: flag('Go on past bad items, and list them', { label: 'Skip bad items' }),
  threads: field(positiveInteger.max(1024).optional(), 'Threads to use', { defaultText: 'all cores', advanced: true }),
  encoding: field(z.string().min(1).optional(), 'Of the text files, such as gbk', {
    defaultText: 'Unicode or Windows-1252',
    valueName: 'NAME',
    advanced: true,
  }),
  seed: field(z.int('must be a whole number').default(0), 'Makes anything random repeatable', ADVANCED),
};

/** For a job that makes an output from many items. */
export const buildFields = { skipBad: common.skipBad, force: common.force, threads: common.threads };

export function describeField(name: string, schema: z.ZodType, positional: boolean): FieldSpec {
  const { help, ...notes } = notesBySchema.get(schema) ?? { help: '' };
  const absent = schema.safeParse(undefined);
  let inner: z.core.$ZodType = schema;
  while (inner instanceof z.ZodOptional || inner instanceof z.ZodDefault) inner = inner.unwrap();
  const element = inner instanceof z.ZodArray ? inner.element : inner;
  const type = notes.type ?? typeOf(element);
  const words = flagOf(name).replace(/^-+/, '').replaceAll('-', ' ');
  return {
    name,
    label: words[0].toUpperCase() + words.slice(1),
    help,
    type,
    choices: element instanceof z.ZodEnum ? element.options.map(String) : undefined,
    list: inner instanceof z.ZodArray,
    required: !absent.success,
    positional,
    default: absent.data,
    valueName: notes.role ? PATH_NAMES[notes.pick ?? 'either'] : VALUE_NAMES[type],
    advanced: false,
    ...notes,
  };
}

const PATH_NAMES = { file: 'FILE', folder: 'DIR', either: 'PATH' };
const VALUE_NAMES = { string: 'TEXT', number: 'X', integer: 'N', size: 'SIZE', boolean: '', choice: 'NAME' };

function typeOf(schema: z.core.$ZodType): FieldSpec['type'] {
  if (schema instanceof z.ZodBoolean) return 'boolean';
  if (schema instanceof z.ZodEnum) return 'choice';
  if (schema instanceof z.ZodNumber) return schema.format?.includes('int') ? 'integer' : 'number';
  return 'string';
}
