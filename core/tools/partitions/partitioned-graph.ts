// A partitioned graph on the disk, whether Boxwood or graphlearn wrote it. Each file is read when first needed.
import { join } from 'node:path';
import { BoxwoodError } from '../../base/errors.ts';
import { isFile, isFolder } from '../../base/files.ts';
import { formatCount, someOf } from '../../base/wording.ts';
import { readIdTable, type IdTable } from '../../storage/id-table.ts';
import { cutCount, edgeTypeName, sizesOf, type Book, type Edges, type EdgeType } from './graph.ts';
import { Layout, META_FILE } from './layout.ts';
import { appendedRowCount, loadIndexes } from './tensor-files.ts';

export interface StoredEdges extends Edges {
  eids: Uint32Array;
}

export interface PartitionSummary {
  parts: number;
  /** The nodes in each part. For images and captions, both together. */
  sizes: number[];
  count: number;
  nodes: { type: string; sizes: number[] }[];
  edges: { type: EdgeType; count: number; cut: number }[];
  edgeCount: number;
  cutEdges: number;
}

export function isPartitionFolder(path: string): boolean {
  return isFile(join(path, META_FILE)) && isFolder(join(path, 'part0'));
}

export class PartitionedGraph {
  readonly layout: Layout;
  readonly #loaded = new Map<string, unknown>();

  constructor(folder: string) {
    this.layout = Layout.read(folder);
  }

  book(type: string): Book {
    const path = this.layout.nodeBook(type);
    return this.#once(path, () => loadIndexes(path, this.layout.parts));
  }

  /** The edges that each part holds. A graph that was cached whole comes as one piece. */
  pieces(type: EdgeType): StoredEdges[] {
    const { layout } = this;
    const isCached = !isFolder(layout.graph(type, 0)) && isFolder(layout.graph(type));
    const folders = isCached
      ? [layout.graph(type)]
      : Array.from({ length: layout.parts }, (_, part) => layout.graph(type, part));
    return this.#once(edgeTypeName(type), () => folders.map((folder) => this.#readEdges(folder, type, isCached)));
  }

  /** A node's id in its source. A graph that graphlearn wrote has only numbers. */
  idOf(type: string, node: number): string {
    return this.#ids(type)?.idAt(node) ?? String(node);
  }

  /** Looks in every node type, unless one is named. */
  find(id: string, onlyType?: string): { type: string; node: number } {
    const { nodeTypes, folder: path } = this.layout;
    if (onlyType !== undefined && !nodeTypes.includes(onlyType)) {
      throw new BoxwoodError('usage', `The node types are ${someOf(nodeTypes)}, not ${JSON.stringify(onlyType)}`);
    }
    const found = (onlyType === undefined ? nodeTypes : [onlyType]).flatMap((type) => {
      const node = this.#ids(type) ? this.#ids(type)?.labelOf(id) : /^\d+$/.test(id) ? Number(id) : undefined;
      return node !== undefined && node < this.book(type).length ? [{ type, node }] : [];
    });
    if (found.length === 1) return found[0];
    if (found.length === 0) throw new BoxwoodError('unknown-key', 'no such node', { path, key: id });
    throw new BoxwoodError('ambiguous', 'nodes of several types have this id; choose with --node-type', {
      path,
      key: id,
    });
  }

  /** Also checks that no file of features was cut short, which graphlearn would load without a word. */
  summary(): PartitionSummary {
    const { parts, nodeTypes, edgeTypes } = this.layout;
    const nodes = nodeTypes.map((type) => ({ type, sizes: sizesOf(this.book(type), parts) }));
    for (const { type, sizes } of nodes) sizes.forEach((size, part) => this.#checkFeatures(type, part, size));
    const edges = edgeTypes.map((type) => ({
      type,
      count: sum(this.pieces(type).map(({ rows }) => rows.length)),
      cut: sum(this.pieces(type).map((piece) => cutCount(piece, this.book(type[0]), this.book(type[2])))),
    }));
    const sizes = Array.from({ length: parts }, (_, part) => sum(nodes.map((set) => set.sizes[part])));
    const [edgeCount, cutEdges] = [sum(edges.map(({ count }) => count)), sum(edges.map(({ cut }) => cut))];
    return { parts, sizes, count: sum(sizes), nodes, edges, edgeCount, cutEdges };
  }

  #ids(type: string): IdTable | undefined {
    const path = this.layout.nodeIds(type);
    return this.#once(path, () => (isFile(path) ? readIdTable(path) : undefined));
  }

  #readEdges(folder: string, type: EdgeType, isCached: boolean): StoredEdges {
    const rows = loadIndexes(join(folder, 'rows.pt'), this.book(type[0]).length);
    const cols = loadIndexes(join(folder, 'cols.pt'), this.book(type[2]).length);
    const eidsPath = join(folder, 'eids.pt');
    const eids = isCached && !isFile(eidsPath) ? Uint32Array.from(rows.keys()) : loadIndexes(eidsPath);
    if (rows.length === cols.length && rows.length === eids.length) return { type, rows, cols, eids };
    throw new BoxwoodError('shape-mismatch', 'rows.pt, cols.pt and eids.pt differ in length', { path: folder });
  }

  #checkFeatures(type: string, part: number, size: number): void {
    for (const name of ['feats.pkl', 'ids.pkl']) {
      const path = join(this.layout.features(type, part), name);
      const rows = isFile(path) ? appendedRowCount(path) : size;
      if (rows === size) continue;
      const reason = `it has ${formatCount(rows)} rows, but the book gives this part ${formatCount(size)} nodes`;
      throw new BoxwoodError(rows < size ? 'truncated' : 'shape-mismatch', reason, { path });
    }
  }

  #once<T>(key: string, load: () => T): T {
    if (!this.#loaded.has(key)) this.#loaded.set(key, load());
    return this.#loaded.get(key) as T;
  }
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
