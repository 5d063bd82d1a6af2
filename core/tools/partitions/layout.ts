// Where graphlearn-for-pytorch keeps each file of a partitioned graph, and its META.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { at, BoxwoodError } from '../../base/errors.ts';
import { encodePickle, tuple } from '../../formats/python/pickle-writer.ts';
import { decodePickle } from '../../formats/python/pickle.ts';
import { edgeTypeName, ONLY_EDGE_TYPE, ONLY_NODE_TYPE, type EdgeType } from './graph.ts';

export const META_FILE = 'META';
const MAX_PARTS = 4096;

export class Layout {
  readonly folder: string;
  readonly parts: number;
  readonly isHomogeneous: boolean;
  readonly nodeTypes: string[];
  readonly edgeTypes: EdgeType[];

  /** Without types the graph is homogeneous. */
  constructor(folder: string, parts: number, types?: { nodeTypes: string[]; edgeTypes: EdgeType[] }) {
    this.folder = folder;
    this.parts = parts;
    this.isHomogeneous = !types;
    this.nodeTypes = types?.nodeTypes ?? [ONLY_NODE_TYPE];
    this.edgeTypes = types?.edgeTypes ?? [ONLY_EDGE_TYPE];
  }

  static read(folder: string): Layout {
    const path = join(folder, META_FILE);
    return at({ path }, () => {
      const meta = decodePickle(readFileSync(path));
      const get = (name: string): unknown => (meta instanceof Map ? meta.get(name) : undefined);
      const [parts, nodeTypes, edgeTypes] = [get('num_parts'), get('node_types'), get('edge_types')];
      if (typeof parts !== 'number' || !Number.isInteger(parts) || parts < 1 || parts > MAX_PARTS) {
        throw new BoxwoodError('corrupt', `"num_parts" must be a number from 1 to ${MAX_PARTS}`);
      }
      if (get('data_cls') === 'homo') return new Layout(folder, parts);
      const joinsNodeTypes = (type: unknown): type is EdgeType =>
        areNames(type) &&
        type.length === 3 &&
        areNames(nodeTypes) &&
        nodeTypes.includes(type[0]) &&
        nodeTypes.includes(type[2]);
      if (areNames(nodeTypes) && nodeTypes.length > 0 && Array.isArray(edgeTypes) && edgeTypes.every(joinsNodeTypes)) {
        return new Layout(folder, parts, { nodeTypes, edgeTypes });
      }
      throw new BoxwoodError('corrupt', 'its node and edge types must be plain names, without path separators');
    });
  }

  /** graphlearn writes it last, so a folder that has it is whole. */
  writeMeta(): void {
    const meta = {
      num_parts: this.parts,
      data_cls: this.isHomogeneous ? 'homo' : 'hetero',
      node_types: this.isHomogeneous ? null : this.nodeTypes,
      edge_types: this.isHomogeneous ? null : this.edgeTypes.map((type) => tuple(...type)),
    };
    writeFileSync(join(this.folder, META_FILE), encodePickle(meta));
  }

  nodeBook(type: string): string {
    return `${this.#typed('node_pb', type)}.pt`;
  }

  edgeBook(type: EdgeType): string {
    return `${this.#typed('edge_pb', edgeTypeName(type))}.pt`;
  }

  /** Ours: each node's id in its source. */
  nodeIds(type: string): string {
    return `${this.#typed('node_ids', type)}.json`;
  }

  /** Without a part: the one graph of a folder that was written with graph caching. */
  graph(type: EdgeType, part?: number): string {
    return this.#typed(part === undefined ? 'graph' : `part${part}/graph`, edgeTypeName(type));
  }

  features(type: string, part: number): string {
    return this.#typed(`part${part}/node_feat`, type);
  }

  #typed(base: string, typeName: string): string {
    return this.isHomogeneous ? join(this.folder, base) : join(this.folder, base, typeName);
  }
}

/** They become file names. */
function areNames(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((name) => typeof name === 'string' && !/[/\\\0]|^\.{0,2}$/.test(name));
}
