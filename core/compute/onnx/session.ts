// Runs a graph with onnxruntime. A run blocks its thread.
import type { BuiltGraph } from './graph.ts';
import { runtimePackage } from './runtime-package.ts';

export type Provider = 'cpu' | 'webgpu' | 'coreml' | 'cuda';

export interface SessionSettings {
  provider: Provider;
  threads: number;
}

export interface Tensor<Data = Float32Array> {
  data: Data;
  dims: readonly number[];
}

export type TensorData = Float32Array | Float64Array | Uint8Array | Int32Array | BigInt64Array;

/** An input or output as the model declares it. An axis whose length varies has a name. */
export interface Port {
  name: string;
  type?: string;
  shape?: readonly (number | string)[];
}

export interface Session {
  inputs: readonly Port[];
  outputs: readonly Port[];
  run<Data = Float32Array>(inputs: Record<string, Tensor<TensorData>>): Promise<Record<string, Tensor<Data>>>;
  close(): Promise<void>;
}

/** The part of onnxruntime-node that is used. */
interface Runtime {
  Tensor: new (data: TensorData, dims: readonly number[]) => unknown;
  InferenceSession: {
    create(
      model: Uint8Array | string,
      options: object,
    ): Promise<{
      inputMetadata: Port[];
      outputMetadata: Port[];
      run(inputs: object): Promise<unknown>;
      release(): Promise<void>;
    }>;
  };
}

const ONLY_FATAL_LOGS = 4;

/** Of a built graph, or of an ONNX file. */
export async function openSession(graph: BuiltGraph | string, settings: SessionSettings): Promise<Session> {
  const { InferenceSession, Tensor } = runtimePackage<Runtime>('onnxruntime-node');
  const { model, ...weights } = typeof graph === 'string' ? { model: graph } : graph;
  const session = await InferenceSession.create(model, {
    ...weights,
    executionProviders: [settings.provider],
    intraOpNumThreads: settings.threads,
    logSeverityLevel: ONLY_FATAL_LOGS,
  });
  return {
    inputs: session.inputMetadata,
    outputs: session.outputMetadata,
    run<Data>(inputs: Record<string, Tensor<TensorData>>): Promise<Record<string, Tensor<Data>>> {
      const tensors = Object.entries(inputs).map(([name, { data, dims }]) => [name, new Tensor(data, dims)]);
      return session.run(Object.fromEntries(tensors)) as Promise<Record<string, Tensor<Data>>>;
    },
    close: () => session.release(),
  };
}
