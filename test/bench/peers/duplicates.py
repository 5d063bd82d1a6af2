"""Unit vectors with planted near duplicates, and an exact range search by faiss for a sample of them."""
import json
import sys
import time

import faiss
import numpy as np

DIM = 256
THRESHOLD = 0.95
SAMPLE = 4096


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def make(folder, count, shape):
    """One row in 50 is replaced by a neighbour of another, at a cosine between 0.951 and 0.999."""
    random, count = np.random.default_rng(0), int(count)
    centres = random.standard_normal((1000, DIM), "f4") * (shape == "clustered")
    vectors = np.lib.format.open_memmap(f"{folder}/vectors.npy", "w+", "f4", (count, DIM))
    for start in range(0, count, 50_000):
        rows = min(50_000, count - start)
        vectors[start : start + rows] = unit(
            centres[random.integers(1000, size=rows)] + random.standard_normal((rows, DIM), "f4")
        )
    pairs = random.choice(count, (count // 50, 2), replace=False)
    originals, noise = vectors[pairs[:, 0]], random.standard_normal((len(pairs), DIM), "f4")
    aside = unit(noise - originals * (noise * originals).sum(1, keepdims=True))
    cosines = random.uniform(0.951, 0.999, (len(pairs), 1))
    vectors[pairs[:, 1]] = cosines * originals + np.sqrt(1 - cosines**2) * aside
    vectors.flush()
    with open(f"{folder}/planted.json", "w") as file:
        json.dump(np.sort(pairs).tolist(), file)


def search(path):
    """Times only the search, and scales that to all queries."""
    vectors = np.load(path, mmap_mode="r")
    index = faiss.IndexFlatIP(DIM)
    index.add(vectors)
    queries = np.array(vectors[:SAMPLE])
    started = time.perf_counter()
    index.range_search(queries, THRESHOLD)
    print(json.dumps({"seconds": (time.perf_counter() - started) * len(vectors) / len(queries), "sample": len(queries)}))


{"make": make, "search": search}[sys.argv[1]](*sys.argv[2:])
