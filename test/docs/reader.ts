// Works through a page as its reader would: one shell, block after block.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect } from 'vitest';
import { packageRoot } from '../../core/setup/places.js';
import { needAdapter } from '../compute/gpu/support.ts';
import { needWindow } from '../e2e/window.ts';
import { launcher } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { python } from '../support/python.ts';
import { startSlurm } from '../support/slurm.ts';
import { commandsIn, readPage } from './pages.ts';
import { isRunnable } from './unrunnable.ts';

const quoted = (word) => `'${word.replaceAll("'", `'\\''`)}'`;
const opensWindow = (command) => /^boxwood open\b/.test(command);
const isProgram = ({ language, code }) => ['python', 'js'].includes(language) && isRunnable(code);

/** The shell lines that do what a block asks of its reader. `file` holds the block's code. */
function linesFor(block, file, context) {
  if (block.file) return [`cp ${quoted(file)} ${quoted(block.file)}`];
  if (isProgram(block)) {
    if (block.language === 'js') return [`${quoted(process.execPath)} ${quoted(file)}`];
    const environment = block.code.includes('boxwood_loader') ? 'loader' : 'base';
    // The reader's script would lie beside the loader.
    return [`PYTHONPATH=. ${quoted(python(context, environment)('result = sys.executable'))} ${quoted(file)}`];
  }
  return commandsIn(block).filter(isRunnable).map(lineFor);
}

function lineFor(command) {
  if (command.startsWith('npm ')) return `(cd ${quoted(packageRoot)} && ${command})`;
  return opensWindow(command) && !command.includes('--screenshot')
    ? `${command} --screenshot view.png --force`
    : command;
}

async function supplyMachine(commands, context) {
  if (commands.some(opensWindow)) needWindow(context);
  if (commands.some((command) => command.includes('--device gpu'))) await needAdapter(context);
  if (commands.some((command) => command.includes('--slurm'))) await startSlurm(context);
}

/** As `npm link` does: scripts in `folder` can import Boxwood, and the folder returned holds its command. */
function linkBoxwood(folder) {
  const bin = join(folder, 'node_modules/.bin');
  mkdirSync(bin, { recursive: true });
  symlinkSync(packageRoot, join(folder, 'node_modules/boxwood'));
  symlinkSync(launcher, join(bin, 'boxwood'));
  return bin;
}

function linePattern(line) {
  const literal = (part) => part.replace(/[^\w ]/g, '\\$&');
  return new RegExp(`^${line.split('…').map(literal).join('.*')}$`, 'm');
}

export function hasExamples(page) {
  return readPage(page).blocks.some((block) => commandsIn(block).some(isRunnable) || isProgram(block));
}

/** Fails at the first command that does, and where a block's output is not as the page shows it. */
export async function followPage(page, folder, context) {
  const { blocks } = readPage(page);
  const scratch = tempFolder();
  const outputOf = (index) => join(scratch, `output-${index}`);
  const script = ['set -o errexit -o pipefail', `trap 'echo "failed: $BASH_COMMAND" >&2' ERR`];
  blocks.forEach((block, index) => {
    const file = join(scratch, `block-${index}.${block.language === 'js' ? 'mjs' : 'txt'}`);
    writeFileSync(file, block.code);
    script.push(`exec > ${quoted(outputOf(index))}`, ...linesFor(block, file, context));
  });
  await supplyMachine(script, context);

  const bin = linkBoxwood(scratch);
  // Without a display, plain `boxwood` runs the sample and ends.
  const env = { ...process.env, PATH: bin + delimiter + process.env.PATH, DISPLAY: '', WAYLAND_DISPLAY: '' };
  const shell = spawn('bash', ['-c', script.join('\n')], { cwd: folder, env, stdio: ['ignore', 'ignore', 'pipe'] });
  const [stderr, [status]] = await Promise.all([shell.stderr.toArray(), once(shell, 'close')]);
  expect(status, Buffer.concat(stderr).toString()).toBe(0);

  blocks.forEach(({ language, file, code }, index) => {
    if (language !== 'text' || file) return;
    const printed = readFileSync(outputOf(index - 1), 'utf8');
    for (const line of code.trimEnd().split('\n')) expect(printed).toMatch(linePattern(line));
  });
}
