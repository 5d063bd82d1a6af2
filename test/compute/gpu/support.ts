import { expect } from 'vitest';
import { findAdapter } from '../../../core/compute/gpu/adapter.ts';
import { need } from '../../support/prerequisites.ts';
import { wrongHits } from './wrong-hits.ts';

export async function needAdapter(context) {
  const adapter = await findAdapter('any');
  need(context, adapter, 'no WebGPU adapter: install Chromium for its SwiftShader');
  return adapter;
}

/** Sums of small integers are exact in any order, and they tie often. */
export const smallIntegers = (random) => random.below(7) - 3;

export async function expectCpuHits(...search) {
  expect((await wrongHits(...search)).slice(0, 5)).toEqual([]);
}

export function listening() {
  const warnings = [];
  const { signal } = new AbortController();
  return { warnings, signal, progress() {}, warn: (message) => void warnings.push(message) };
}
