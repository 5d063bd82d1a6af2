// How LMDB 0.9 lays out its data file.

export const MAGIC = 0xbeefc0de;
export const DATA_FORMAT = 1;
/** Of the files that we write. A file's own page size is in its header. */
export const PAGE_BYTES = 4096;
/** Page number (8), unused (2), kind (2), then the ends of the free space (2 + 2). Node offsets follow. */
export const PAGE_HEADER_BYTES = 16;
/** Value size or child page (4), flags (2), key size (2). The key and the value follow. */
export const NODE_HEADER_BYTES = 8;
/** LMDB needs two nodes to fit on a page. */
export const LARGEST_NODE_BYTES = 2038;
export const PAGE_KIND = { branch: 1, leaf: 2, value: 4, meta: 8 } as const;
/** A node's flags. The value of a named database is the description of its tree. */
export const VALUE_ON_OWN_PAGES = 1;
export const NAMED_DATABASE = 2;
