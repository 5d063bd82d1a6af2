// Builds an ONNX model in memory, so that a model runs from its own weights file with no export from Python.
import { asBuffer } from '../../formats/bytes/byte-source.ts';
import { runtimePackage } from './runtime-package.ts';

/** Later operator sets lack MaxRoiPool. */
const OPERATOR_SET = 17;
const IR_VERSION = 8;
/** Larger constants stay outside the protocol buffer, which saves a copy of all weights. */
const LARGEST_INLINE_BYTES = 256;
const TYPES = { float32: 1, uint8: 2, int64: 7 };

/** The fields of ONNX's messages that are written here. */
const SCHEMA = `
  message Model { optional int64 irVersion = 1; optional Graph graph = 7; optional OperatorSet operatorSet = 8; }
  message OperatorSet { optional int64 version = 2; }
  message Graph { repeated Node nodes = 1; optional string name = 2; repeated Tensor constants = 5;
    repeated Port inputs = 11; repeated Port outputs = 12; }
  message Node { repeated string inputs = 1; optional string output = 2; optional string type = 4;
    repeated Attribute attributes = 5; }
  message Attribute { optional string name = 1; optional float float = 2; optional int64 int = 3;
    optional string text = 4; repeated int64 ints = 8; optional int32 type = 20; }
  message Tensor { repeated int64 shape = 1; optional int32 type = 2; optional string name = 8; optional bytes bytes = 9;
    repeated Entry place = 13; optional int32 isOutside = 14; }
  message Entry { optional string key = 1; optional string value = 2; }
  message Port { optional string name = 1; optional Type type = 2; }
  message Type { optional TensorType tensor = 1; }
  message TensorType { optional int32 type = 1; optional Shape shape = 2; }
  message Shape { repeated Axis axes = 1; }
  message Axis { optional int64 length = 1; optional string name = 2; }`;

interface Protobuf {
  parse(schema: string): { root: { lookupType(name: string): { encode(message: object): { finish(): Uint8Array } } } };
}

/** The name of a tensor in a graph. */
export type Value = string;

/** A plain number is an integer. */
export type Attributes = Record<string, number | number[] | string | { float: number }>;

export interface BuiltGraph {
  model: Uint8Array;
  externalData: { path: string; data: Uint8Array }[];
}

export class Graph {
  readonly #parts: Record<'nodes' | 'constants' | 'inputs' | 'outputs', object[]> = {
    nodes: [],
    constants: [],
    inputs: [],
    outputs: [],
  };
  readonly #externalData: BuiltGraph['externalData'] = [];
  #count = 0;

  /** An axis whose length varies has a name. */
  input(name: string, shape: (number | string)[], type: keyof typeof TYPES = 'float32'): Value {
    const axes = shape.map((axis) => (typeof axis === 'number' ? { length: axis } : { name: axis }));
    this.#parts.inputs.push({ name, type: { tensor: { type: TYPES[type], shape: { axes } } } });
    return name;
  }

  output(name: string, value: Value, type: keyof typeof TYPES = 'float32'): void {
    this.#parts.nodes.push({ type: 'Identity', inputs: [value], output: name });
    this.#parts.outputs.push({ name, type: { tensor: { type: TYPES[type] } } });
  }

  constant({ values, shape }: { values: Float32Array | BigInt64Array; shape: number[] }): Value {
    const [name, bytes] = [`c${this.#count++}`, asBuffer(values)];
    const tensor = { name, shape, type: values instanceof Float32Array ? TYPES.float32 : TYPES.int64 };
    const isOutside = bytes.length > LARGEST_INLINE_BYTES;
    if (isOutside) this.#externalData.push({ path: name, data: bytes });
    const place = [{ key: 'location', value: name }];
    this.#parts.constants.push(isOutside ? { ...tensor, place, isOutside: 1 } : { ...tensor, bytes });
    return name;
  }

  integers(...values: number[]): Value {
    return this.constant({ values: BigInt64Array.from(values, BigInt), shape: [values.length] });
  }

  scalar(value: number): Value {
    return this.constant({ values: Float32Array.of(value), shape: [] });
  }

  op(type: string, inputs: Value[], attributes: Attributes = {}): Value {
    const output = `v${this.#count++}`;
    const typed = Object.entries(attributes).map(([name, value]) => {
      if (typeof value === 'number') return { name, int: value, type: 2 };
      if (typeof value === 'string') return { name, text: value, type: 3 };
      return Array.isArray(value) ? { name, ints: value, type: 7 } : { name, float: value.float, type: 1 };
    });
    this.#parts.nodes.push({ type, inputs, output, attributes: typed });
    return output;
  }

  build(): BuiltGraph {
    const graph = { name: 'boxwood', ...this.#parts };
    const message = { irVersion: IR_VERSION, operatorSet: { version: OPERATOR_SET }, graph };
    const model = runtimePackage<Protobuf>('protobufjs')
      .parse(SCHEMA)
      .root.lookupType('Model')
      .encode(message)
      .finish();
    return { model, externalData: this.#externalData };
  }
}
