// What a FAISS factory string implies, without a FAISS library: how much training it needs, and how large it gets.

export interface FactoryNeeds {
  /** IVF lists, or 0. */
  lists: number;
  /** With fewer training vectors than this, FAISS fails. */
  minTraining: number;
  /** Absent if a part of the string is not known here. */
  bytes?: number;
}

const SQ_BITS: Record<string, number> = { '4': 4, '6': 6, '8': 8, fp16: 16 };
const ID_BYTES = 8;
/** Headers, and the like. */
const FIXED_BYTES = 512;

export function factoryNeeds(factory: string, count: number, inputDim: number): FactoryNeeds {
  let dim = inputDim;
  let lists = 0;
  let minTraining = 1;
  let fixed = FIXED_BYTES;
  let perVector = ID_BYTES;

  function addCodes(codec: string, codeDim: number): void {
    const sq = /^SQ(\w+)$/.exec(codec);
    const pq = /^PQ(\d+)(?:x(\d+))?(fsr?)?(?:np|_\d+)?$/.exec(codec);
    if (pq) {
      const bits = Number(pq[2] ?? 8);
      perVector += Math.ceil((Number(pq[1]) * bits) / 8);
      // Fast-scan lists are padded to 32 codes.
      fixed += 4 * codeDim * 2 ** bits + (pq[3] ? lists * 16 * Number(pq[1]) : 0);
      minTraining = Math.max(minTraining, 2 ** bits);
    } else {
      perVector += codec === 'Flat' ? 4 * codeDim : sq ? Math.ceil((codeDim * SQ_BITS[sq[1]]) / 8) : NaN;
      fixed += sq ? 8 * codeDim : 0;
    }
  }

  const parts = factory.split(',').map((part) => part.trim());
  for (const part of parts.filter((name) => !/^(IDMap2?|L2norm)$/.test(name))) {
    const transform = /^(?:OPQ\d+(?:_(\d+))?|(?:PCAW?R?|RR|ITQ)(\d+)?)$/.exec(part);
    const ivf = /^IVF(\d+)(?:_HNSW(\d*))?$/.exec(part);
    const graph = /^HNSW(\d*)(?:_(.+))?$/.exec(part);
    const refine = /^(?:R(Flat)|Refine\((.+)\))$/.exec(part);
    if (transform) {
      const outDim = Number(transform[1] ?? transform[2] ?? dim);
      fixed += 4 * dim * (outDim + (part.startsWith('PCA') ? dim + 3 : 0));
      minTraining = Math.max(minTraining, part.startsWith('OPQ') ? 256 : part.startsWith('PCA') ? outDim : 1);
      dim = outDim;
    } else if (ivf) {
      lists = Number(ivf[1]);
      minTraining = Math.max(minTraining, lists);
      fixed += lists * (4 * dim + 16 + (ivf[2] === undefined ? 0 : linkBytes(ivf[2])));
    } else if (graph) {
      perVector += linkBytes(graph[1]);
      if (graph[2] || part === parts.at(-1)) addCodes(graph[2] ?? 'Flat', dim);
    } else if (refine) {
      perVector += ID_BYTES;
      addCodes(refine[1] ?? refine[2], inputDim);
    } else addCodes(part, dim);
  }
  return { lists, minTraining, bytes: Math.ceil(fixed + count * perVector) || undefined };
}

/** A node has 2M links on the ground and about one more above, a level and an offset. */
function linkBytes(links: string): number {
  return 8 * Number(links || 32) + 17;
}
