// Files of settings, in JSON or YAML.
import type * as z from 'zod';
import { BoxwoodError } from '../../base/errors.ts';
import { lazyPackage } from '../../base/lazy-package.ts';

const yaml = lazyPackage<typeof import('yaml')>('yaml');

export const MAX_SETTINGS_BYTES = 1 << 20;

export function parseYaml(text: string): unknown {
  const { LineCounter, parse, YAMLParseError } = yaml();
  const lineCounter = new LineCounter();
  try {
    // Pretty errors quote their line, which takes minutes where a long line has many.
    return parse(text.replace(/\r\n?/g, '\n'), { logLevel: 'error', prettyErrors: false, lineCounter });
  } catch (cause) {
    const line = cause instanceof YAMLParseError ? lineCounter.linePos(cause.pos[0]).line : undefined;
    throw new BoxwoodError('bad-value', `broken YAML: ${(cause as Error).message}`, { line }, { cause });
  }
}

/** Checks a file's content against a zod schema, and names the first setting that is wrong. */
export function parseSettings<Schema extends z.ZodType>(schema: Schema, stored: unknown): z.output<Schema> {
  const parsed = schema.safeParse(stored, {
    error: ({ code, input }) =>
      code === 'invalid_type' && (input ?? null) === null ? 'it is missing or empty' : undefined,
  });
  if (parsed.success) return parsed.data;
  const [{ message, path }] = parsed.error.issues;
  throw new BoxwoodError('bad-value', message, { field: path.join('.') || undefined });
}
