import type { WholeSample } from '../../../core/tools/browsing/sample-pages.ts';
import { Loader } from '../../shared/loader.svelte.ts';
import { query } from '../../state/bridge.ts';
import { scopeAt } from '../../state/scope.svelte.ts';

/** Follows changes of its tags and fields. Call it while a component initialises. */
export function sampleLoader(address: () => { path: string; id: string }): Loader<WholeSample> {
  return new Loader((signal) => {
    const { path, id } = address();
    void scopeAt(path).revision;
    return query('lookup sample', { path, id }, signal);
  });
}
