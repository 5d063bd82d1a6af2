// Prints what a new process finds. Drivers read their variables once, so each set of them needs a process.
import { findAdapter } from '../../../core/compute/gpu/adapter.ts';
import { webGpuBackend } from '../../../core/compute/gpu/backends.ts';
import { checkShapes, describeAdapter, SWEPT_SHAPES } from './checks.ts';

const adapter = await findAdapter('any');
const results = await checkShapes(webGpuBackend(adapter), SWEPT_SHAPES);
const wrong = results.filter((result) => result.wrong.length > 0).map(({ shape }) => shape);
console.log(JSON.stringify({ adapter: await describeAdapter(adapter), checked: results.length, wrong }));
