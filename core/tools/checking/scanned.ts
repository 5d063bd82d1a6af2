import type { Findings } from './problems.ts';

export interface Scanned<Scan> {
  findings: Findings;
  scan: Scan;
}
