import type { Subgraph } from '../../../core/tools/partitions/neighbourhood.ts';

export interface Dot {
  type: string;
  id: string;
  part: number;
  hop: number;
  /** From -1 to 1. */
  x: number;
  y: number;
}

/** A ring for each hop, and for each node a wedge that holds those it reached. Each pair is linked once. */
export function radialLayout({ nodes, edges }: Subgraph): { dots: Dot[]; links: [Dot, Dot][] } {
  const byType = new Map(
    nodes.map(({ type, members }) => [
      type,
      members.map(({ id, part, hop }): Dot => ({ type, id, part, hop, x: 0, y: 0 })),
    ]),
  );
  const dots = [...byType.values()].flat();
  const numbers = new Map(dots.map((dot, number) => [dot, number]));
  const dotAt = (type: string, position: number): Dot => byType.get(type)?.[position] as Dot;
  const pairs = edges.flatMap(({ type, row, col }) =>
    row.map((from, index): [Dot, Dot] => [dotAt(type[0], from), dotAt(type[2], col[index])]),
  );

  const parents = new Map(pairs.filter(([from, to]) => to.hop === from.hop + 1).map(([from, to]) => [to, from]));
  const children = Map.groupBy(dots, (dot) => parents.get(dot));
  const leavesOf = (dot: Dot): number => children.get(dot)?.reduce((sum, child) => sum + leavesOf(child), 0) ?? 1;
  const lastHop = Math.max(1, ...dots.map(({ hop }) => hop));
  const roots = children.get(undefined) ?? [];
  const turnPerLeaf = (2 * Math.PI) / roots.reduce((sum, root) => sum + leavesOf(root), 0);
  const place = (siblings: Dot[], start: number): void => {
    for (const dot of siblings) {
      const wedge = leavesOf(dot) * turnPerLeaf;
      const angle = start + wedge / 2;
      [dot.x, dot.y] = [Math.sin(angle), -Math.cos(angle)].map((unit) => (unit * dot.hop) / lastHop);
      place(children.get(dot) ?? [], start);
      start += wedge;
    }
  };
  place(roots, 0);
  const links = new Map(pairs.map((pair) => [String(pair.map((dot) => numbers.get(dot)).sort()), pair]));
  return { dots, links: [...links.values()] };
}

/** Colours repeat after seven parts, so the number on each mark decides. */
export function partColours(part: number): { fill: string; ink: string } {
  return { fill: `var(--box-${part % 7})`, ink: part % 7 === 4 ? 'var(--box-ink-light)' : 'var(--box-casing)' };
}
