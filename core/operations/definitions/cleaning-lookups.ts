// What feeds the Clean and Export tabs.
import * as z from 'zod';
import { defineLookup, range } from '../define-lookup.ts';
import { path } from '../fields.ts';

const rules = z.array(z.string());
const id = z.string();
const choices = z.array(z.tuple([id, z.enum(['kept by hand', 'not a duplicate']).nullable()]));
const decision = z.discriminatedUnion('action', [
  z.object({ action: z.enum(['keep', 'set apart', 'set all apart', 'reset']), id }),
  z.object({ action: z.literal('rescue'), rules }),
  z.object({ action: z.literal('restore'), choices }),
]);
const score = { path, field: z.string(), rules };

export const cleaningLookups = [
  defineLookup(
    'lookup account',
    { path, rules: z.array(z.object({ sql: z.string(), isOn: z.boolean() })) },
    async (input, context) =>
      (await import('../../tools/browsing/cleaning/account.ts')).accountOf(input.path, input.rules, context),
  ),
  defineLookup('lookup bytes left', { path, rules }, async (input, context) =>
    (await import('../../tools/browsing/cleaning/account.ts')).bytesLeft(input.path, input.rules, context),
  ),
  defineLookup('lookup scan findings', { path }, async (input, context) =>
    (await import('../../tools/browsing/cleaning/account.ts')).scanFindings(input.path, context),
  ),
  defineLookup(
    'lookup copy groups',
    { path, rules, onlyLost: z.boolean().default(false), of: id.optional(), members: z.object(range), ...range },
    async (input, context) => (await import('../../tools/browsing/cleaning/copies.ts')).groupPage(input, context),
  ),
  defineLookup('lookup lost groups', { path, rules }, async (input, context) =>
    (await import('../../tools/browsing/cleaning/copies.ts')).lostGroupCount(input.path, input.rules, context),
  ),
  defineLookup('lookup decide copies', { path, decision }, async (input, context) =>
    (await import('../../tools/browsing/cleaning/copies.ts')).decide(input.path, input.decision, context),
  ),
  defineLookup('lookup leaks', { path, ...range }, async (input, context) =>
    (await import('../../tools/browsing/cleaning/leak-pairs.ts')).leakPage(input.path, input, context),
  ),
  defineLookup('lookup score spread', score, async (input, context) =>
    (await import('../../tools/browsing/cleaning/score-cut.ts')).scoreSpread(input, context),
  ),
  defineLookup('lookup at cut', { ...score, cut: z.number(), limit: range.limit }, async (input, context) =>
    (await import('../../tools/browsing/cleaning/score-cut.ts')).samplesAtCut(input, context),
  ),
] as const;
