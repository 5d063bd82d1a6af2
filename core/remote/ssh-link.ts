// A window's link to the workbench on another machine.
import { open } from 'node:fs/promises';
import { closing } from '../base/closing.ts';
import { silentContext } from '../base/context.ts';
import { BoxwoodError } from '../base/errors.ts';
import { writeOutput } from '../storage/atomic-output.ts';
import { RESULT_PART_BYTES, type ResultPart } from '../workbench/results.ts';
import type { Greeting } from './greeting.ts';
import { Link, type LinkOptions } from './link.ts';
import { requireHost, resolveThere, type RemotePlace } from './remote-place.ts';
import { SshQuestions } from './ssh-questions.ts';
import { dialSsh } from './ssh.ts';

/** Each try is a login, which a server may count. */
const LONGEST_PAUSE_MS = 30_000;
const PARTS_AHEAD = 4;

export interface SshLinkOptions extends Pick<LinkOptions, 'onEvent' | 'onStatus'> {
  own: Greeting;
  /** A Node on this machine. */
  node: string;
}

export class SshLink {
  readonly link: Link;
  readonly questions: SshQuestions;
  readonly #home = Promise.withResolvers<string>();
  readonly #closing = new AbortController();

  constructor({ host, command }: RemotePlace, { own, node, ...listeners }: SshLinkOptions) {
    requireHost(host);
    this.questions = new SshQuestions(node, (question) => this.link.report({ question }));
    const onProgress = (message: string): void => {
      if (this.link.status.state === 'connecting') this.link.report({ message });
    };
    const settings = { host, command, own, onProgress, env: this.questions.env, signal: this.#closing.signal };
    this.link = new Link({
      ...listeners,
      host,
      longestPauseMs: LONGEST_PAUSE_MS,
      dial: async (session) => {
        const { socket, home } = await dialSsh({ ...settings, session });
        this.#home.resolve(home);
        return socket;
      },
    });
  }

  /** It waits until the link has been open. */
  async resolve(paths: string[]): Promise<string[]> {
    const home = await this.#home.promise;
    return paths.map((path) => resolveThere(home, path));
  }

  /** Copies a result to this machine. A lost link only pauses it. */
  async download(path: string, target: string): Promise<void> {
    const read = (index: number): ReturnType<Link['call']> =>
      this.link.call('files.read', { path, offset: index * RESULT_PART_BYTES });
    await writeOutput({ path: target, force: true }, silentContext(), async (staged) =>
      closing(await open(staged.path, 'w'), async (file) => {
        const asked = Array.from({ length: PARTS_AHEAD }, (_, index) => read(index));
        let first: string | undefined;
        for (let next = PARTS_AHEAD; ; next++) {
          const reply = await asked.splice(0, 1)[0];
          if ('error' in reply) throw BoxwoodError.fromData(reply.error);
          const { bytes, stamp, isLast } = reply.value as ResultPart;
          if (stamp !== (first ??= stamp)) throw new BoxwoodError('changed-source', 'it changed meanwhile', { path });
          await file.writeFile(bytes);
          if (isLast) return;
          asked.push(read(next));
        }
      }),
    );
  }

  close(): void {
    this.link.close();
    this.#closing.abort();
    this.questions.close();
  }
}
