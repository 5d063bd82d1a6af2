// The table of commands, as commander's parser and help.
import { Argument, Command, Option } from 'commander';
import { VERSION } from '../base/version.ts';
import { common, describeField } from '../operations/fields.ts';
import { fullHelp, type FieldSpec, type OperationSpec } from '../operations/spec.ts';
import { allCommands, type TableCommand } from './commands.ts';
import { GLOBAL_FLAGS, spelledFlag } from './flags.ts';
import type { Terminal } from './terminal.ts';

/** Given the first words of a command line, it leaves out the commands that cannot be meant, which saves time. */
export async function createProgram(terminal: Terminal, [firstWord, secondWord]: string[] = []): Promise<Command> {
  const program = new Command('boxwood')
    .description('Build, see and check multimodal datasets. With no command, opens the window.')
    .version(VERSION)
    .configureHelp({ showGlobalOptions: true })
    // Errors are printed by main, in the same form as all others.
    .configureOutput({ outputError: () => {} })
    .exitOverride()
    .addHelpText('after', examplesText(['boxwood sample --out sample', 'boxwood images build --help']));
  for (const [flag, help] of Object.entries(GLOBAL_FLAGS)) program.option(flag, help);
  const commands = await allCommands(firstWord);
  const group = commands.filter(({ name }) => name.split(' ')[0] === firstWord);
  const exact = group.filter(({ name }) => name === `${firstWord} ${secondWord}`);
  for (const command of [exact, group].find(({ length }) => length > 0) ?? commands)
    addCommand(program, command, terminal);
  return program;
}

function examplesText(examples: string[]): string {
  return `\nExample${examples.length > 1 ? 's' : ''}:\n${examples.map((example) => `  ${example}`).join('\n')}`;
}

function addCommand(program: Command, { describe, run }: TableCommand, terminal: Terminal): void {
  const spec = describe();
  const command = parentOf(program, spec)
    .command(spec.name.slice(spec.name.indexOf(' ') + 1))
    .description(spec.summary)
    .addHelpText('after', examplesText(spec.examples));
  const positionals = spec.fields.filter(({ positional }) => positional);
  for (const field of positionals) command.addArgument(argumentFor(field));
  for (const field of spec.fields) if (!field.positional) command.addOption(optionFor(field));
  for (const [name, schema] of Object.entries(common)) {
    if (spec.fields.some((field) => field.name === name)) continue;
    command.addOption(optionFor(describeField(name, schema, false)).hideHelp());
  }
  command.action(() => {
    const given = command.optsWithGlobals<Record<string, unknown>>();
    positionals.forEach(({ name }, index) => (given[name] = command.processedArgs[index]));
    const raw = Object.fromEntries(spec.fields.map((field) => [field.name, typed(field, given[field.name])]));
    return run(raw, Boolean(given.json), terminal);
  });
}

/** `images build` is a command under `images`, whose help lists its verbs. */
function parentOf(program: Command, spec: OperationSpec): Command {
  const [group, verb] = spec.name.split(' ');
  if (!verb) return program;
  const existing = program.commands.find((command) => command.name() === group);
  if (existing) return existing.description(`${existing.description()}, ${verb}`);
  return program
    .command(group)
    .description(verb)
    .addHelpText('after', examplesText(spec.examples.slice(0, 1)));
}

function argumentFor({ valueName, list, required, help }: FieldSpec): Argument {
  const name = valueName + (list ? '...' : '');
  return new Argument(required ? `<${name}>` : `[${name}]`, help);
}

function optionFor(field: FieldSpec): Option {
  const flag = spelledFlag(field);
  if (field.type === 'boolean') return new Option(flag, field.help);
  const defaults = [field.default ?? []].flat().join(' ');
  const note = field.required ? ' (required)' : defaults && ` (default: ${defaults})`;
  const value = field.choices?.join('|') ?? field.valueName;
  return new Option(`${flag} <${value}${field.list ? '...' : ''}>`, fullHelp(field) + note);
}

/** Text that is no number is left as it is, for the schema to refuse by name. */
function typed(field: FieldSpec, given: unknown): unknown {
  if (Array.isArray(given)) return given.length > 0 ? given.map((item) => typed(field, item)) : undefined;
  const isNumeric = field.type === 'number' || field.type === 'integer';
  return isNumeric && typeof given === 'string' && given.trim() && !Number.isNaN(Number(given)) ? Number(given) : given;
}
