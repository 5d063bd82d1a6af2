// Closes what a piece of work has opened.

interface Resource {
  close(): unknown;
}

/** Closes `resource` when `work` ends, however it ends. */
export function closing<R extends Resource, T>(resource: R, work: (resource: R) => T | Promise<T>): Promise<T> {
  return closingAll((own) => work(own(resource)));
}

/** Likewise, for whatever `work` passes to `own`. */
export async function closingAll<T>(work: (own: <R extends Resource>(resource: R) => R) => T | Promise<T>): Promise<T> {
  const owned: Resource[] = [];
  try {
    return await work((resource) => (owned.push(resource), resource));
  } finally {
    for (const resource of owned.toReversed()) await resource.close();
  }
}

/** For work that is not asynchronous. */
export function closingSync<R extends Resource, T>(resource: R, work: (resource: R) => T): T {
  try {
    return work(resource);
  } finally {
    resource.close();
  }
}
