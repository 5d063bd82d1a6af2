// The open windows: at most one on this machine's workbench, and one for each host.
import { join } from 'node:path';
import { app, BrowserWindow, nativeTheme } from 'electron';
import { greetingOf } from '../core/remote/greeting.ts';
import type { RemotePlace } from '../core/remote/remote-place.ts';
import { SshLink } from '../core/remote/ssh-link.ts';
import { answer, WORKBENCH_CALLS, type CallReply } from '../core/workbench/calls.ts';
import type { LaunchSettings } from '../core/workbench/launch.ts';
import { Workbench } from '../core/workbench/workbench.ts';
import { DESKTOP_CALLS, type DesktopHost } from './calls.ts';
import { SSH_ARGUMENT, type Events } from './channels.ts';
import { sendEvent } from './events.ts';
import { answerCalls } from './ipc.ts';
import { giveMenu } from './menu.ts';
import { PAGE_URL } from './protocol.ts';
import { askBeforeQuitting } from './quit-guard.ts';
import { askOverSsh } from './ssh-calls.ts';
import { keepPlace, restoreTheme } from './window-place.ts';

export class Windows {
  /** Its catalog also keeps the theme, and the places of all windows. */
  readonly workbench: Workbench;
  readonly #settings: LaunchSettings;
  readonly #onSettled: (window: BrowserWindow, failure?: string) => void;
  readonly #remote = new Map<string, { window: BrowserWindow; ssh: SshLink }>();
  #local: BrowserWindow | undefined;

  constructor(settings: LaunchSettings, onSettled: (window: BrowserWindow, failure?: string) => void) {
    [this.#settings, this.#onSettled] = [settings, onSettled];
    this.workbench = new Workbench({
      ...settings,
      emit: (name, payload) => this.#local && sendEvent(this.#local, name, payload as never),
    });
    restoreTheme(this.workbench.catalog);
  }

  async open(paths: string[]): Promise<void> {
    if (this.#local && !this.#local.isDestroyed()) return bringUp(this.#local, paths);
    const window = (this.#local = this.#create());
    if (!this.#settings.screenshot) askBeforeQuitting(window, this.workbench.jobs);
    const host = { workbench: this.workbench, startPaths: paths };
    await this.#load(window, (name, args) => answer(WORKBENCH_CALLS, name, args, host));
  }

  async connect(place: RemotePlace): Promise<void> {
    const known = this.#remote.get(place.host);
    if (known && known.ssh.link.status.state !== 'failed')
      return bringUp(known.window, await known.ssh.resolve(place.paths));
    const ssh = new SshLink(place, {
      own: greetingOf(app.getAppPath()),
      node: this.#settings.engine.program,
      onEvent: (name, payload) => sendEvent(window, name as keyof Events, payload as never),
      onStatus: (status) => sendEvent(window, 'link', status),
    });
    const window = this.#create(place.host);
    this.#remote.set(place.host, { window, ssh });
    known?.window.close();
    window.on('closed', () => {
      ssh.close();
      if (this.#remote.get(place.host)?.ssh === ssh) this.#remote.delete(place.host);
    });
    await this.#load(window, (name, args) => askOverSsh(name, args, { window, ssh, startPaths: place.paths }));
  }

  #create(host?: string): BrowserWindow {
    const window = new BrowserWindow({
      title: 'Boxwood',
      icon: join(app.getAppPath(), 'icon.png'),
      minWidth: 900,
      minHeight: 560,
      backgroundColor: nativeTheme.shouldUseDarkColors ? '#15171a' : '#ffffff',
      webPreferences: {
        preload: join(app.getAppPath(), 'preload.cjs'),
        additionalArguments: host ? [SSH_ARGUMENT] : [],
        contextIsolation: true,
        sandbox: true,
        spellcheck: false,
      },
    });
    // The menu bar takes its height from the content, so it is set before the window is sized.
    giveMenu(window);
    keepPlace(window, this.workbench.catalog, host ? `window:${host}` : 'window');
    window.webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
    window.webContents.on('will-navigate', (event) => event.preventDefault());
    // Jobs do not live in the page, so one that crashed loses nothing by loading again.
    window.webContents.once('render-process-gone', () => window.isDestroyed() || window.reload());
    return window;
  }

  #load(window: BrowserWindow, ask: (name: string, args: unknown) => Promise<CallReply<unknown>>): Promise<void> {
    const host: DesktopHost = {
      window,
      workbench: this.workbench,
      connect: (place) => this.connect(place),
      onSettled: (failure) => this.#onSettled(window, failure),
    };
    answerCalls(window, (name, args) =>
      Object.hasOwn(DESKTOP_CALLS, name) ? answer(DESKTOP_CALLS, name, args, host) : ask(name, args),
    );
    return window.loadURL(PAGE_URL);
  }
}

function bringUp(window: BrowserWindow, paths: string[]): void {
  if (window.isMinimized()) window.restore();
  window.focus();
  sendEvent(window, 'open', paths);
}
