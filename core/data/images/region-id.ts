// A region is named by its image's key and its row: `key#row`.

export function regionId(key: string, row: number | undefined): string {
  return row === undefined ? key : `${key}#${row}`;
}

export function splitRegionId(id: string): { key: string; row?: number } {
  const match = /^(.*)#(\d+)$/s.exec(id);
  return match ? { key: match[1], row: Number(match[2]) } : { key: id };
}
