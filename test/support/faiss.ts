import { findFaiss } from '../../core/setup/faiss.js';
import { need } from './prerequisites.ts';

export const hasFaiss = () => Boolean(findFaiss());

/** For a test that would fail without saying why. setup.ts skips those that do say it. */
export function needFaiss(context) {
  need(context, hasFaiss(), 'there is no FAISS library');
}
