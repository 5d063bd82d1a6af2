// onnxruntime's providers. It leaves to the CPU, without a word, whatever a provider lacks, so a first run is watched.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BoxwoodError } from '../../base/errors.ts';
import { someOf } from '../../base/wording.ts';
import { temporaryFolder } from '../../storage/temporary-folder.ts';
import { gpuFailure } from '../gpu/gpu.ts';
import { findCudaGpu } from './cuda-provider.ts';

export type Provider = 'cpu' | 'webgpu' | 'coreml' | 'cuda';

export interface SessionSettings {
  provider: Provider;
  threads: number;
}

export const PROVIDER_NAMES = { cpu: 'the CPU', webgpu: 'WebGPU', coreml: 'Core ML', cuda: 'CUDA' };

const ONLY_FATAL_LOGS = 4;
/** An ML program, on the GPU. The Neural Engine and the older format compute in float16. */
const CORE_ML_FLAGS = 0x10 | 0x20;
const HEAVY_OPERATORS = /Conv|MatMul|Gemm|Attention|Einsum|CoreML/;

export interface LoadedModel<Inputs, Outputs> {
  run(inputs: Inputs): Promise<Outputs>;
  endProfiling(): void;
  release(): Promise<unknown>;
}

export interface RunningModel<Inputs, Outputs> {
  run(inputs: Inputs): Promise<Outputs>;
  close(): Promise<void>;
}

interface ProfileEvent {
  args?: { op_name?: string; provider?: string };
}

/** `load` gets the options of its sessions. On a GPU, every failure of onnxruntime is `gpu-failed`. */
export async function loadOnProvider<Inputs, Outputs>(
  { provider, threads }: SessionSettings,
  load: (sessionOptions: object) => Promise<LoadedModel<Inputs, Outputs>>,
): Promise<RunningModel<Inputs, Outputs>> {
  let profile = provider === 'cpu' ? undefined : temporaryFolder();
  const dropProfile = (): void => (profile = void profile?.remove());
  const fail = (cause: Error): never => {
    dropProfile();
    if (provider === 'cpu' || cause instanceof BoxwoodError || cause.name === 'AbortError') throw cause;
    // CUDA's own words stand amid lines of C++.
    const words = /\bCU[A-Z]+ failure [^;]*/.exec(cause.message)?.[0] ?? cause.message;
    throw gpuFailure(`${PROVIDER_NAMES[provider]} cannot run the model: ${words.trim()}`, cause);
  };
  const model = await load({
    executionProviders: [providerOptions(provider)],
    intraOpNumThreads: threads,
    logSeverityLevel: ONLY_FATAL_LOGS,
    ...(profile && { enableProfiling: true, profileFilePrefix: join(profile.path, 'run') }),
  }).catch(fail);

  async function run(inputs: Inputs): Promise<Outputs> {
    const outputs = await model.run(inputs);
    if (profile) {
      model.endProfiling();
      requireWorkOn(provider, profile.path);
      dropProfile();
    }
    return outputs;
  }
  return { run: (inputs) => run(inputs).catch(fail), close: () => model.release().then(dropProfile) };
}

function providerOptions(name: Provider): object | string {
  if (name === 'cuda') return { name, deviceId: findCudaGpu()?.deviceId ?? 0 };
  return name === 'coreml' ? { name, coreMlFlags: CORE_ML_FLAGS } : name;
}

function requireWorkOn(provider: Provider, profiles: string): void {
  const steps = readdirSync(profiles)
    .flatMap((name) => JSON.parse(readFileSync(join(profiles, name), 'utf8')) as ProfileEvent[])
    .flatMap(({ args: { op_name: name = '', provider: place } = {} }) =>
      place ? [{ name, isOnCpu: place === 'CPUExecutionProvider' }] : [],
    );
  const heavy = steps.filter(({ name }) => HEAVY_OPERATORS.test(name));
  const judged = heavy.length > 0 ? heavy : steps;
  const left = judged.filter(({ isOnCpu }) => isOnCpu).map(({ name }) => name);
  if (left.length <= judged.length / 2) return;
  const reason = `${PROVIDER_NAMES[provider]} leaves most of the model to the CPU: ${someOf([...new Set(left)])}`;
  throw gpuFailure(reason);
}
