// Runs a graph with onnxruntime. A run blocks its thread.
import type { BuiltGraph } from './graph.ts';
import { loadOnProvider, type LoadedModel, type SessionSettings } from './providers.ts';
import { runtimePackage } from './runtime-package.ts';

export type { Provider, SessionSettings } from './providers.ts';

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

interface NativeSession extends LoadedModel<object, unknown> {
  inputMetadata: Port[];
  outputMetadata: Port[];
}

/** The part of onnxruntime-node that is used. */
interface Runtime {
  env: { logLevel: string };
  Tensor: new (data: TensorData, dims: readonly number[]) => unknown;
  InferenceSession: { create(model: Uint8Array | string, options: object): Promise<NativeSession> };
}

/** Of a built graph, or of an ONNX file. */
export async function openSession(graph: BuiltGraph | string, settings: SessionSettings): Promise<Session> {
  const { env, InferenceSession, Tensor } = runtimePackage<Runtime>('onnxruntime-node');
  env.logLevel = 'fatal';
  const { model, ...weights } = typeof graph === 'string' ? { model: graph } : graph;
  let native!: NativeSession;
  const session = await loadOnProvider(
    settings,
    async (options) => (native = await InferenceSession.create(model, { ...weights, ...options })),
  );
  return {
    inputs: native.inputMetadata,
    outputs: native.outputMetadata,
    run<Data>(inputs: Record<string, Tensor<TensorData>>): Promise<Record<string, Tensor<Data>>> {
      const tensors = Object.entries(inputs).map(([name, { data, dims }]) => [name, new Tensor(data, dims)]);
      return session.run(Object.fromEntries(tensors) as object) as Promise<Record<string, Tensor<Data>>>;
    },
    close: () => session.close(),
  };
}
