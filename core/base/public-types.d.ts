// Types that the library also gives to its users, whose compilers read only declaration files.

/** Where a problem is, from the file down. Lines count from 1, and rows from 0. */
export interface Place {
  path?: string;
  line?: number;
  offset?: number;
  key?: string;
  field?: string;
  row?: number;
}

export interface Progress {
  /** What is being done, such as "Converting images". */
  stage: string;
  done: number;
  /** Absent when it is not known in advance. */
  total?: number;
  /** A plural noun, or `bytes`. */
  unit: string;
}
