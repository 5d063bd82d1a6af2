// Writes docs/reference/commands.md from the commands themselves, which come from the table of operations.
import { Help } from 'commander';
import { createProgram } from '../../core/cli/program.ts';
import { anchorOf } from './pages.ts';

/** A flag that reads the same in this many commands is described once. */
const SHARED_FROM = 3;

const help = new Help();
export const program = await createProgram({});

const leavesOf = (command) => (command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command]);
const nameOf = (command) => (command.parent === program ? '' : `${command.parent.name()} `) + command.name();

/** By their words: `images build`. */
export const COMMANDS = new Map(
  leavesOf(program)
    .filter((command) => help.visibleCommands(command.parent).includes(command))
    .map((command) => [nameOf(command), command]),
);

const flagOf = (option) => option.long ?? option.short;
const optionsOf = (command) => command.options.filter(({ hidden }) => !hidden);
const isRequired = ({ description }) => description.endsWith('(required)');
const termOf = ({ flags }) => flags.replace(/[<>]/g, '');
const row = (term, meaning) => `| ${[`\`${term}\``, meaning].map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
const rowOf = (option) => row(termOf(option), option.description.replace(/ \(required\)$/, ''));
const table = (rows) => rows.length > 0 && ['| Input | Meaning |', '| --- | --- |', ...rows].join('\n');
const link = (name) => `[${name}](#${anchorOf(name)})`;

/** For each flag, its commonest row, if enough commands have it. */
function sharedRows() {
  const optional = [...COMMANDS.values()].flatMap(optionsOf).filter((option) => !isRequired(option));
  const alike = [...Map.groupBy(optional, rowOf).values()].filter(({ length }) => length >= SHARED_FROM);
  const byFlag = new Map(alike.sort((a, b) => a.length - b.length).map(([option]) => [flagOf(option), rowOf(option)]));
  return [...byFlag.values()].sort((a, b) => a.localeCompare(b, 'en'));
}

function section(name, command, shared) {
  const options = optionsOf(command);
  const isShared = (option) => !isRequired(option) && shared.includes(rowOf(option));
  const argumentTerm = (argument) => argument.name() + (argument.variadic ? '...' : '');
  const usage = [
    `boxwood ${name}`,
    ...command.registeredArguments.map((each) => (each.required ? argumentTerm(each) : `[${argumentTerm(each)}]`)),
    ...options.filter(isRequired).map(termOf),
  ];
  const also = options.filter(isShared).map((option) => `\`${flagOf(option)}\``);
  return [
    `## ${name}`,
    `\`${usage.join(' ')}\`\n\n${command.description()}.`,
    table([
      ...command.registeredArguments.map((argument) => row(argumentTerm(argument), argument.description)),
      ...options.filter((option) => !isShared(option)).map(rowOf),
    ]),
    also.length > 0 && `[Shared](#shared-flags): ${also.join(' ')}`,
  ];
}

export function referencePage() {
  const shared = sharedRows();
  const parts = [
    '# Commands',
    '<!-- Generated. To remake it: npm test -- test/docs/reference --update -->',
    'Every command and flag. `--help` gives the same with examples, and [The command line](scripting.md) what holds for all.',
    [...COMMANDS.keys(), 'Shared flags'].map(link).join(' ·\n'),
    ...[...COMMANDS].flatMap(([name, command]) => section(name, command, shared)),
    '## Shared flags',
    table(shared),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
