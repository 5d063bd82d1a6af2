// What a window on another machine's data answers itself. The rest goes over its link.
import { posix } from 'node:path';
import type { BrowserWindow } from 'electron';
import { z } from 'zod';
import type { SshLink } from '../core/remote/ssh-link.ts';
import { call } from '../core/workbench/call.ts';
import { answer, type CallReply } from '../core/workbench/calls.ts';
import { askWhereToSave } from './dialogs.ts';

export interface SshHost {
  window: BrowserWindow;
  ssh: SshLink;
  startPaths: string[];
}

export const SSH_CALLS = {
  'link.status': call({}, (_, { ssh }: SshHost) => ssh.link.status),
  'link.retry': call({}, (_, { ssh }: SshHost) => ssh.link.retry()),
  'link.answer': call({ text: z.string().optional() }, ({ text }, { ssh }: SshHost) => ssh.questions.answer(text)),
  'desktop.download': call({ path: z.string().min(1) }, async ({ path }, { window, ssh }: SshHost) => {
    const target = await askWhereToSave(window, posix.basename(path));
    if (target) await ssh.download(path, target);
    return target;
  }),
};

export async function askOverSsh(name: string, args: unknown, host: SshHost): Promise<CallReply<unknown>> {
  if (Object.hasOwn(SSH_CALLS, name)) return answer(SSH_CALLS, name, args, host);
  const { ssh, startPaths } = host;
  const reply = await ssh.link.call(name, args);
  if (name !== 'start' || 'error' in reply) return reply;
  // The server is shared by all of the user's windows, and knows neither this one's paths nor its alias for the host.
  const paths = await ssh.resolve(startPaths.splice(0));
  return { value: { ...(reply.value as object), paths, host: ssh.link.status.host } };
}
