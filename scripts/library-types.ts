// `npm run types`: writes the table of operations out as plain types. Users then need neither zod nor our sources, and
// a change to what the library promises shows in a diff.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import ts from 'typescript';
import { describeOperation } from '../core/operations/operation.ts';
import { fullHelp } from '../core/operations/spec.ts';
import { loadOperations } from '../core/operations/table.ts';
import { packageRoot } from '../core/setup/places.js';

export const TYPES_FILE = join(packageRoot, 'core/library/operations.d.ts');
const PROBE_FILE = join(packageRoot, 'core/library/probe.ts');

export async function libraryTypes(): Promise<string> {
  const specs = (await loadOperations()).filter(({ mode }) => mode !== 'lookup').map(describeOperation);
  const { checker, types } = resolveTypes([
    'ErrorCode',
    ...specs.flatMap(({ name }) => [`OperationInput<'${name}'>`, `OperationResult<'${name}'>`]),
  ]);
  const printer = new Printer(checker, types[0]);
  const operations = specs.map(({ name, summary, fields }, index) => {
    const notes = new Map(fields.map((field) => [field.name, fullHelp(field)]));
    const input = printer.print(types[1 + 2 * index], notes);
    return `${comment(summary)}'${name}': {\ninput: ${input};\nresult: ${printer.print(types[2 + 2 * index])};\n};`;
  });
  const text = `// Generated from the table of operations. To remake it: npm run types

export type ErrorCode = ${printer.errorCodes.toSorted().join(' | ')};

export interface Operations {\n${operations.join('\n')}\n}`;
  return format(text, { ...(await resolveConfig(TYPES_FILE)), filepath: TYPES_FILE });
}

/** Has the compiler work out type expressions, in a file that exists only for it. */
function resolveTypes(expressions: string[]): { checker: ts.TypeChecker; types: ts.Type[] } {
  const probe = [
    "import type { ErrorCode } from '../base/errors.ts';",
    "import type { OperationInput, OperationResult } from '../operations/table.ts';",
    ...expressions.map((expression, index) => `type T${index} = ${expression};`),
  ].join('\n');
  const { config } = ts.readConfigFile(join(packageRoot, 'tsconfig.json'), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, packageRoot);
  const host = ts.createCompilerHost(options);
  host.readFile = (path) => (path === PROBE_FILE ? probe : ts.sys.readFile(path));
  const program = ts.createProgram([PROBE_FILE], options, host);
  const checker = program.getTypeChecker();
  const aliases = program.getSourceFile(PROBE_FILE)?.statements.filter(ts.isTypeAliasDeclaration) ?? [];
  return { checker, types: aliases.map(({ type }) => checker.getTypeFromTypeNode(type)) };
}

function comment(text: string | undefined): string {
  return text ? `/** ${text.replaceAll('*/', '*\\/')} */\n` : '';
}

class Printer {
  readonly errorCodes: string[];
  readonly #checker: ts.TypeChecker;
  readonly #enclosing = new Set<ts.Type>();

  constructor(checker: ts.TypeChecker, errorCode: ts.Type) {
    this.#checker = checker;
    this.errorCodes = (errorCode as ts.UnionType).types.map((code) => this.print(code));
  }

  /** `notes` become the comments on an object's properties. */
  print(type: ts.Type, notes?: Map<string, string>): string {
    if (type.flags & ts.TypeFlags.Any) throw new Error('An operation has "any" in its input or result');
    // A type that holds itself, such as any JSON.
    if (this.#enclosing.has(type)) return 'unknown';
    this.#enclosing.add(type);
    const text = this.#spell(type, notes);
    this.#enclosing.delete(type);
    return text;
  }

  #spell(type: ts.Type, notes?: Map<string, string>): string {
    const checker = this.#checker;
    if (type.isUnion()) return this.#union(type.types);
    if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) return checker.typeToString(type);
    if (checker.isArrayLikeType(type)) {
      const items = checker.getTypeArguments(type as ts.TypeReference).map((item) => this.print(item));
      return checker.isTupleType(type) ? `[${items.join(', ')}]` : `(${items[0]})[]`;
    }
    if (type.getCallSignatures().length > 0) throw new Error(`${checker.typeToString(type)} is not plain data`);
    const members = type.getProperties().map((property) => {
      const value = checker.getTypeOfSymbol(property);
      const isOptional = Boolean(property.flags & ts.SymbolFlags.Optional);
      const spelled = isOptional && value.isUnion() ? this.#union(value.types, 'undefined') : this.print(value);
      return `${comment(notes?.get(property.name))}'${property.name}'${isOptional ? '?' : ''}: ${spelled};`;
    });
    const rest = type.getStringIndexType();
    if (rest && members.length === 0) return `Record<string, ${this.print(rest)}>`;
    if (rest) members.push(`[name: string]: ${this.print(rest)};`);
    return members.length > 0 ? `{\n${members.join('\n')}\n}` : 'Record<string, never>';
  }

  /** Sorted, because the compiler's order depends on unrelated files. */
  #union(types: ts.Type[], without?: string): string {
    const members = new Set(types.map((member) => this.print(member)).filter((member) => member !== without));
    for (const [name, parts] of Object.entries({ boolean: ['true', 'false'], ErrorCode: this.errorCodes })) {
      if (!parts.every((part) => members.has(part))) continue;
      for (const part of parts) members.delete(part);
      members.add(name);
    }
    return [...members].sort().join(' | ');
  }
}

if (import.meta.main) writeFileSync(TYPES_FILE, await libraryTypes());
