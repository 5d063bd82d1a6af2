// Compiles Svelte for a page, where effects run, and gives the page's modules the little of `window` that they use.
import type { Environment } from 'vitest/runtime';

export default {
  name: 'page',
  viteEnvironment: 'client',
  setup(global) {
    global.location = { pathname: '/' };
    global.window = {
      boxwood: { shell: 'desktop', call: async () => ({ value: undefined }) },
      addEventListener() {},
      setTimeout: (run, ms) => setTimeout(run, ms),
    };
    return { teardown: () => void delete global.window };
  },
} satisfies Environment;
