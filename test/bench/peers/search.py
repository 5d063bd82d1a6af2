"""Exact search with faiss on all cores. Prints JSON."""
import json
import sys
import time

import faiss
import numpy as np

K = 10


def build(vectors_file, index_file):
    vectors = np.load(vectors_file, mmap_mode="r")
    index = faiss.index_factory(vectors.shape[1], "IDMap2,SQfp16", faiss.METRIC_INNER_PRODUCT)
    for start in range(0, len(vectors), 100_000):
        block = vectors[start : start + 100_000].astype(np.float32)
        index.add_with_ids(block, np.arange(start, start + len(block)))
    faiss.write_index(index, index_file)


def open_and_search(index_file, queries_file):
    return faiss.read_index(index_file).search(np.load(queries_file), K)[1].tolist()


def flat(vectors_file, metric, *queries_and_batch_sizes):
    """Times only the searches, on a float32 Flat index."""
    vectors = np.load(vectors_file).astype(np.float32)
    index = (faiss.IndexFlatL2 if metric == "l2" else faiss.IndexFlatIP)(vectors.shape[1])
    index.add(vectors)
    del vectors
    runs = []
    for file, size in zip(queries_and_batch_sizes[::2], map(int, queries_and_batch_sizes[1::2])):
        queries = np.load(file)
        started = time.perf_counter()
        ids = [index.search(queries[start : start + size], K)[1] for start in range(0, len(queries), size)]
        runs.append({"seconds": time.perf_counter() - started, "ids": np.concatenate(ids).tolist()})
    return runs


print(json.dumps({"build": build, "open": open_and_search, "flat": flat}[sys.argv[1]](*sys.argv[2:])))
