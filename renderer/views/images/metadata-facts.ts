import type { Subject } from '../../../core/tools/browsing/subjects.ts';

export function metadataFacts({ metadata = {} }: Subject): [name: string, value: string][] {
  return Object.entries(metadata).map(([name, value]) => [
    name,
    typeof value === 'string' ? value : JSON.stringify(value),
  ]);
}
