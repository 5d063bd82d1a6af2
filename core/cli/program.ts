// The commands, derived from the table of operations.
import { Argument, Command, Option } from 'commander';
import { VERSION } from '../base/version.ts';
import { common, describeField } from '../operations/fields.ts';
import { describeOperation, type Operation } from '../operations/operation.ts';
import { allOperations, execute } from '../operations/run.ts';
import { flagOf, type FieldSpec, type OperationSpec } from '../operations/spec.ts';
import { printOutcome } from './report.ts';
import type { Terminal } from './terminal.ts';

export function createProgram(terminal: Terminal): Command {
  const program = new Command('boxwood')
    .description('Build, see and check multimodal datasets. With no command, opens the window.')
    .version(VERSION)
    .option('--json', 'Print one JSON document on stdout')
    .option('--verbose', 'Show a stack trace with an error')
    .configureHelp({ showGlobalOptions: true })
    // Errors are printed by main, in the same form as all others.
    .configureOutput({ outputError: () => {} })
    .exitOverride()
    .addHelpText('after', examplesText(['boxwood sample --out sample', 'boxwood images build --help']));
  for (const operation of allOperations()) {
    if (operation.mode !== 'view') addCommand(program, operation, terminal);
  }
  addWindowCommands(program, terminal);
  return program;
}

function addWindowCommands(program: Command, terminal: Terminal): void {
  const open = async (paths: string[], command: Command): Promise<void> =>
    (await import('./open-window.ts')).openWindow(paths, command.optsWithGlobals(), terminal);
  program
    .command('open')
    .description('Open the window, on these datasets if any are named')
    .argument('[PATH...]', 'Datasets, or folders of them')
    .option('--screenshot <FILE>', 'Save the view of the first PATH as a PNG, and exit')
    .option('--force', 'Replace the screenshot if it exists')
    .addHelpText('after', examplesText(['boxwood open img_db/coco_val2014 txt_db/coco_val.db --screenshot coco.png']))
    .action((paths: string[], _, command: Command) => open(paths, command));
}

export function examplesText(examples: string[]): string {
  return `\nExample${examples.length > 1 ? 's' : ''}:\n${examples.map((example) => `  ${example}`).join('\n')}`;
}

function addCommand(program: Command, operation: Operation, terminal: Terminal): void {
  const spec = describeOperation(operation);
  const command = parentOf(program, spec)
    .command(spec.name.slice(spec.name.indexOf(' ') + 1))
    .description(spec.summary)
    .addHelpText('after', examplesText(spec.examples));
  const positionals = spec.fields.filter(({ positional }) => positional);
  for (const field of positionals) command.addArgument(argumentFor(field));
  for (const field of spec.fields) if (!field.positional) command.addOption(optionFor(field));
  for (const [name, schema] of Object.entries(common)) {
    if (!(name in operation.input.shape)) command.addOption(optionFor(describeField(name, schema, false)).hideHelp());
  }
  command.action(async () => {
    const given = command.optsWithGlobals<Record<string, unknown>>();
    positionals.forEach(({ name }, index) => (given[name] = command.processedArgs[index]));
    const raw = Object.fromEntries(spec.fields.map((field) => [field.name, typed(field, given[field.name])]));
    const outcome = await execute(spec.name, raw, terminal);
    if (given.json) terminal.printJson(outcome.result);
    else printOutcome(operation, outcome, terminal);
    if (outcome.failed) process.exitCode = 1;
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
  const flag = flagOf(field.name);
  if (field.type === 'boolean') return new Option(field.default ? `--no-${flag.slice(2)}` : flag, field.help);
  const note = field.required
    ? ' (required)'
    : field.default === undefined
      ? ''
      : ` (default: ${String(field.default)})`;
  const value = field.choices?.join('|') ?? field.valueName;
  return new Option(`${flag} <${value}${field.list ? '...' : ''}>`, field.help + note);
}

/** Text that is no number is left as it is, for the schema to refuse by name. */
function typed(field: FieldSpec, given: unknown): unknown {
  if (Array.isArray(given)) return given.length > 0 ? given.map((item) => typed(field, item)) : undefined;
  const isNumeric = field.type === 'number' || field.type === 'integer';
  return isNumeric && typeof given === 'string' && given.trim() && !Number.isNaN(Number(given)) ? Number(given) : given;
}
