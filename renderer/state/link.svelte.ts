// The link to a server. On local data there is none, and it counts as open.
import type { LinkStatus } from '../../core/remote/link.ts';
import { bridge, call } from './bridge.ts';

class Link {
  status = $state.raw<LinkStatus>({ state: bridge.shell === 'desktop' ? 'open' : 'connecting' });
  hasOpened = $state(bridge.shell === 'desktop');
  /** What the server calls itself. */
  serverName = $state<string>();
  /** How many files are on their way over SSH. A browser shows its own. */
  downloads = $state(0);

  /** The name that the user connected to, if there is one. */
  readonly host = $derived((bridge.shell === 'ssh' && this.status.host) || this.serverName || 'the server');

  /** Events are missed while the link is down, so `onreturn` must catch up. */
  async watch(onreturn: () => void): Promise<void> {
    if (bridge.shell === 'desktop') return;
    let hasHeard = false;
    const take = (status: LinkStatus): void => {
      const isBack = status.state === 'open' && this.status.state !== 'open' && this.hasOpened;
      this.status = status;
      this.hasOpened ||= status.state === 'open';
      hasHeard = true;
      if (isBack) onreturn();
    };
    bridge.on('link', take);
    const first = await call('link.status', {});
    if (!hasHeard) take(first);
  }
}

export const link = new Link();
