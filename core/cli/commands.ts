// The table of commands: one for each operation, and those that only a terminal has.
import * as z from 'zod';
import { field, flag, path, wholeNumber } from '../operations/fields.ts';
import { reportingJobReads } from '../operations/job-reads.ts';
import { describeOperation, type Operation } from '../operations/operation.ts';
import { parseInput } from '../operations/perform.ts';
import { execute } from '../operations/run.ts';
import type { OperationSpec } from '../operations/spec.ts';
import { loadOperations } from '../operations/table.ts';
import { printOutcome } from './report.ts';
import type { Terminal } from './terminal.ts';

export interface TableCommand {
  name: string;
  describe(): OperationSpec;
  run(raw: Record<string, unknown>, json: boolean, terminal: Terminal): Promise<void>;
}

/** With `firstWord`, it may leave out commands that start otherwise. */
export async function allCommands(firstWord?: string): Promise<TableCommand[]> {
  const operations = (await loadOperations(firstWord)).filter(({ mode }) => mode !== 'lookup');
  return [...operations.map(commandFor), open, serve, setup, completion];
}

function commandFor(operation: Operation): TableCommand {
  return {
    name: operation.name,
    describe: () => describeOperation(operation),
    async run(raw, json, terminal) {
      const input = (!json && operation.forPeople?.(raw)) || raw;
      const outcome = await reportingJobReads(() => execute(operation.name, input, terminal));
      await printOutcome(operation, outcome, json, terminal);
    },
  };
}

function terminalCommand<Input extends z.ZodObject>(
  definition: Pick<Operation<string, Input>, 'name' | 'summary' | 'examples' | 'input' | 'positionals'>,
  run: (input: z.output<Input>, json: boolean, terminal: Terminal, raw: Record<string, unknown>) => Promise<void>,
): TableCommand {
  const operation = { ...definition, title: definition.name, mode: 'query' } as unknown as Operation;
  return {
    name: operation.name,
    describe: () => describeOperation(operation),
    run: (raw, json, terminal) => run(parseInput(operation, raw) as z.output<Input>, json, terminal, raw),
  };
}

const open = terminalCommand(
  {
    name: 'open',
    summary: 'Open the window, on these datasets if any are named',
    examples: [
      'boxwood open img_db/coco_val2014 txt_db/coco_val.db --screenshot coco.png',
      'boxwood open gpu-server:data/coco',
    ],
    positionals: ['paths'],
    input: z.object({
      paths: field(z.array(path).default([]), 'Datasets, or folders of them. HOST:PATH opens one over SSH', {
        role: 'input',
      }),
      screenshot: field(path.optional(), 'Save the view of the first PATH as a PNG, and exit', {
        role: 'output',
        pick: 'file',
      }),
      force: flag('Replace the screenshot if it exists'),
      remoteCommand: field(z.string().min(1).optional(), 'The shell command that starts Boxwood on HOST', {
        valueName: 'COMMAND',
        defaultText: 'boxwood',
      }),
    }),
  },
  // The paths as they were typed, since one may be on another machine.
  async (flags, json, terminal, { paths = [] }) =>
    (await import('./open-window.ts')).openWindow(paths as string[], { ...flags, json }, terminal),
);

const serve = terminalCommand(
  {
    name: 'serve',
    summary: 'Serve the workbench to a browser, until it is stopped',
    examples: ['boxwood serve data/coco', 'boxwood serve --socket ~/boxwood.sock'],
    positionals: ['paths'],
    input: z.object({
      paths: field(z.array(path).default([]), 'Datasets, or folders of them', { role: 'input' }),
      port: field(
        wholeNumber.max(65535, 'must be at most 65535').optional(),
        'The port on 127.0.0.1. 0 picks a free one',
        {
          defaultText: '7450 if it is free',
        },
      ),
      socket: field(path.optional(), 'Listen on this Unix socket instead, which only you can open', {
        valueName: 'PATH',
      }),
      publicUrl: field(
        z
          .url({
            protocol: /^https?$/,
            error: 'must be an address such as https://hub.example.org/user/me/proxy/7450/',
          })
          .optional(),
        "The page's address behind a proxy",
        { valueName: 'URL' },
      ),
      idleMinutes: field(
        z.number().positive('must be above 0').optional(),
        'Stop after this long with no page and no job',
        {
          defaultText: 'never',
        },
      ),
      stdio: flag('Speak to a window over standard input and output. The window runs this through ssh'),
    }),
  },
  async (flags, json, terminal) => (await import('./serve.ts')).serve(flags, json, terminal),
);

const setup = terminalCommand(
  {
    name: 'setup',
    summary: 'Install and compile now what commands would otherwise set up on first use',
    examples: ['boxwood setup --window'],
    input: z.object({
      window: flag('Also Electron and the window'),
      embedding: flag('Also the runtime for embedding and extraction (470 MB)'),
      cuda: flag('Also the FAISS CUDA backend (1.8 GB), which nothing else installs'),
      cudaModels: flag('Also what runs models on CUDA (1.3 GB), which nothing else installs'),
    }),
  },
  async (parts, json, terminal) => (await import('./set-up.ts')).setUp(parts, json, terminal),
);

const completion = terminalCommand(
  {
    name: 'completion',
    summary: 'Print the script that makes Tab complete commands, flags and values',
    examples: ['boxwood completion bash > ~/.local/share/bash-completion/completions/boxwood'],
    positionals: ['shell'],
    input: z.object({ shell: field(z.enum(['bash', 'zsh']), 'bash or zsh', { valueName: 'SHELL' }) }),
  },
  async ({ shell }, json, terminal) => {
    const { completionScript } = await import('./completion.ts');
    const specs = (await allCommands()).map((command) => command.describe());
    const script = completionScript(shell, specs);
    if (json) terminal.printJson({ script });
    else terminal.print(script);
  },
);
