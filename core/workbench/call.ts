// One call from a window: what it takes, and what it does.
import * as z from 'zod';
import type { Workbench } from './workbench.ts';

export interface WorkbenchHost {
  workbench: Workbench;
  /** The paths named on the command line. Only the first page to start opens them. */
  startPaths: string[];
}

export interface Call<Shape extends z.ZodRawShape, Result, Host> {
  schema: z.ZodObject<Shape>;
  handle(args: z.output<z.ZodObject<Shape>>, host: Host): Result;
}

export function call<Shape extends z.ZodRawShape, Result, Host = WorkbenchHost>(
  shape: Shape,
  handle: Call<Shape, Result, Host>['handle'],
): Call<Shape, Result, Host> {
  return { schema: z.strictObject(shape), handle };
}

/** The engine checks `input` against the operation's own schema. */
export const request = { operation: z.string(), input: z.record(z.string(), z.unknown()) };
