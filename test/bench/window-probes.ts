// The real window, for benchmarks. Times are taken in the page, from an input to the frame that shows it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { _electron } from 'playwright-core';
import { windowCommand } from '../../core/workbench/launch.ts';
import { someDisplay } from '../../core/workbench/virtual-display.ts';

/** Runs in the page. Long tasks are those of 50 ms or more. */
function installProbes() {
  const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  let longest = 0;
  new PerformanceObserver((list) => {
    for (const { duration } of list.getEntries()) longest = Math.max(longest, duration);
  }).observe({ type: 'longtask' });

  window.probes = {
    /** From the next click, input or drop until `selector` has text that matches, and so many photos are drawn. */
    async until(selector, pattern, photos = 0) {
      const started = await new Promise((done) => {
        for (const type of ['click', 'input', 'drop']) addEventListener(type, ({ timeStamp }) => done(timeStamp), true);
      });
      while (!new RegExp(pattern).test(document.querySelector(selector)?.textContent ?? '')) await drawn();
      const shown = () => [...document.querySelectorAll('main [role=option] img')].filter((img) => img.naturalWidth);
      while (shown().length < photos) await drawn();
      await drawn();
      return performance.now() - started;
    },
    /** Quick wheel scrolling, with a jump as by the scrollbar every second or so. */
    async scroll(frames) {
      const list = document.querySelector('main [role=listbox]');
      longest = 0;
      for (let frame = 1; frame <= frames; frame++) {
        list.scrollTop = frame % 20 ? list.scrollTop + 120 : (list.scrollHeight * (frame - 10)) / frames;
        await drawn();
        // A pause, as to look, in which every photo in sight loads.
        while (frame % 20 === 10 && list.querySelector('[data-awaiting-photo], .placeholder')) await drawn();
      }
      return longest;
    },
    async drag() {
      const slider = document.querySelector('main input[type=range]');
      const estimate = () => document.querySelector('[aria-label=Estimate]').textContent;
      const times = [];
      for (let step = 42; step < 84; step++) {
        const [before, started] = [estimate(), performance.now()];
        slider.value = String(step / 100);
        slider.dispatchEvent(new Event('input', { bubbles: true }));
        await drawn();
        if (estimate() === before) throw new Error(`The estimate did not follow the slider to ${slider.value}`);
        times.push(performance.now() - started);
      }
      return times.sort((a, b) => a - b);
    },
  };
}

/** Yields the rows of `measure`, which gets a window with an empty catalog. */
export async function* inWindow(scratch, measure) {
  const { program, args, env } = windowCommand({ dataFolder: join(scratch, 'data'), outputFolder: scratch });
  const display = await someDisplay();
  const app = await _electron.launch({ executablePath: program, args, env: { ...env, ...display.env } });
  try {
    const page = await app.firstWindow();
    // Quitting during a job asks first.
    await app.evaluate(({ dialog }) => void (dialog.showMessageBox = async () => ({ response: 1 })));
    const pid = await app.evaluate(({ webContents }) => webContents.getAllWebContents()[0].getOSProcessId());
    /** The renderer's highest resident size so far, shared pages included (Linux only). */
    const peakBytes = () =>
      process.platform === 'linux'
        ? 1024 * Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1])
        : 0;
    const row = (work, milliseconds, note) => ({
      work,
      ours: { seconds: milliseconds / 1000, peakBytes: peakBytes() },
      note,
    });
    const timed = async (act, ...target) => {
      await page.evaluate((until) => void (window.timing = window.probes.until(...until)), target);
      await act();
      return page.evaluate(() => window.timing);
    };
    await page.getByRole('button', { name: 'Open the sample' }).waitFor();
    await page.evaluate(installProbes);
    yield* measure({ app, page, row, timed });
  } finally {
    await app.close();
    display.close();
  }
}
