import { app, dialog, type BrowserWindow } from 'electron';
import { counted } from '../core/base/wording.ts';
import type { JobQueue } from '../core/workbench/job-queue.ts';

const [KEEP_WORKING, QUIT] = [0, 1];

/** Closing the window during a job asks first. A signal does not, since nobody may be there to answer. */
export function askBeforeQuitting(window: BrowserWindow, jobs: JobQueue): void {
  let state: 'guarding' | 'asking' | 'agreed' = 'guarding';
  const quit = (): void => {
    state = 'agreed';
    app.quit();
  };
  const ask = async (count: number): Promise<void> => {
    state = 'asking';
    const { response } = await dialog.showMessageBox(window, {
      type: 'question',
      message: `Quit, and stop ${counted(count, 'unfinished job')}?`,
      detail: 'What is finished is kept. The rest can be run again from Jobs.',
      buttons: ['Keep working', 'Quit'],
      defaultId: KEEP_WORKING,
      cancelId: KEEP_WORKING,
    });
    state = 'guarding';
    if (response === QUIT) quit();
  };
  window.on('close', (event) => {
    const count = jobs.active().length;
    if (count === 0 || state === 'agreed') return;
    event.preventDefault();
    if (state === 'guarding') void ask(count);
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, quit);
}
