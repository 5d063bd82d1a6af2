// A window has no terminal on which ssh could ask for a password or a one-time code. So ssh runs a program of ours
// instead (SSH_ASKPASS), which brings the question here through a private socket.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { shellQuote } from '../operations/spec.ts';
import type { Question } from './link.ts';

/** It fails unless there is an answer, which ends with a newline. */
const ASK = `const [path, text] = process.argv.slice(1), socket = require("net").connect(path);
process.exitCode = 1;
socket.write(JSON.stringify({ text, kind: process.env.SSH_ASKPASS_PROMPT }));
socket.on("data", () => (process.exitCode = 0)).pipe(process.stdout);`;

export class SshQuestions {
  /** For ssh's environment. */
  readonly env: NodeJS.ProcessEnv;
  /** No text cancels. */
  answer: (text?: string) => void = () => {};
  readonly #folder = mkdtempSync(join(tmpdir(), 'boxwood-ssh-'));
  readonly #server = createServer();

  /** `onQuestion` gets undefined when the question is gone. */
  constructor(node: string, onQuestion: (question?: Question) => void) {
    const [program, path] = ['ask', 'socket'].map((name) => join(this.#folder, name));
    writeFileSync(program, `#!/bin/sh\nexec ${[node, '-e', ASK, '--', path].map(shellQuote).join(' ')} "$1"\n`, {
      mode: 0o700,
    });
    this.env = { SSH_ASKPASS: program, SSH_ASKPASS_REQUIRE: 'force' };
    this.#server.listen(path).on('connection', (socket) => {
      const answer = (text?: string): void => void socket.end(text === undefined ? '' : `${text}\n`);
      socket.on('error', () => {}).on('close', () => this.answer === answer && onQuestion(undefined));
      socket.once('data', (bytes) => {
        const { text, kind } = JSON.parse(String(bytes));
        this.answer = answer;
        onQuestion({ text: text.trim(), isSecret: !kind && !text.includes('(yes/no') });
      });
    });
  }

  close(): void {
    this.answer();
    this.#server.close();
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
