import * as z from 'zod';
import { formatFacts } from '../../base/wording.ts';
import { defineOperation } from '../operation.ts';

const doctor = defineOperation({
  name: 'doctor',
  title: 'Check this machine',
  summary: 'Report runtimes, backends and devices, with a remedy for each problem',
  examples: ['boxwood doctor'],
  mode: 'query',
  input: z.object({}),
  run: async () => (await import('../../tools/doctor/doctor.ts')).examineMachine(),
  present: ({ version, checks }) =>
    `Boxwood ${version}\n` +
    formatFacts(
      checks.map(({ name, status, detail, remedy }) => [
        `${status.padEnd(7)}  ${name}`,
        remedy ? `${detail}\n→ ${remedy}` : detail,
      ]),
    ),
  failed: ({ checks }) => checks.some(({ status }) => status === 'error'),
});

export const doctorOperations = [doctor] as const;
