// A graph as graphlearn-for-pytorch numbers it: nodes from 0 within their type, and an edge by its position.

export type EdgeType = [source: string, relation: string, destination: string];

/** The one node type and edge type of a homogeneous graph. Its files name neither. */
export const ONLY_NODE_TYPE = 'node';
export const ONLY_EDGE_TYPE: EdgeType = [ONLY_NODE_TYPE, 'near', ONLY_NODE_TYPE];

export interface Edges {
  type: EdgeType;
  /** Source and destination nodes. */
  rows: Uint32Array;
  cols: Uint32Array;
}

/** For each node or edge, the part that owns it. */
export type Book = Uint32Array;

export function edgeTypeName(type: EdgeType): string {
  return type.join('__');
}

export function reversed({ type: [source, relation, destination], rows, cols }: Edges): Edges {
  return { type: [destination, `rev_${relation}`, source], rows: cols, cols: rows };
}

/** For each part, its members in ascending order. */
export function membersByPart(book: Book, parts: number): Uint32Array[] {
  const members = sizesOf(book, parts).map((size) => new Uint32Array(size));
  const filled = new Uint32Array(parts);
  book.forEach((part, member) => (members[part][filled[part]++] = member));
  return members;
}

export function sizesOf(book: Book, parts: number): number[] {
  const sizes = new Array<number>(parts).fill(0);
  for (const part of book) sizes[part]++;
  return sizes;
}

/** Edges whose ends lie in different parts. */
export function cutCount(
  { rows, cols }: Pick<Edges, 'rows' | 'cols'>,
  sourceBook: Book,
  destinationBook: Book,
): number {
  return rows.reduce((count, row, edge) => count + Number(sourceBook[row] !== destinationBook[cols[edge]]), 0);
}
