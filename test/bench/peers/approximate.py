"""Approximate indexes as a researcher builds and queries them with faiss or autofaiss."""
import json
import os
import sys
import time

import faiss
import numpy as np


def make(folder, count, dim, parts):
    """Overlapping clusters on a 24-dimensional subspace, with a little noise in all dimensions."""
    count, dim, parts = int(count), int(dim), int(parts)
    random = np.random.default_rng(0)
    normal = lambda *shape: random.standard_normal(shape, dtype="f4")
    centres, basis = normal(1000, 24), normal(24, dim) / 5
    draw = lambda n: (centres[random.integers(0, 1000, n)] + 0.8 * normal(n, 24)) @ basis + 0.1 * normal(n, dim)
    os.mkdir(f"{folder}/vectors")
    for part in range(parts):
        np.save(f"{folder}/vectors/{part:03}.npy", draw(count // parts))
    np.save(f"{folder}/queries.npy", draw(5000))
    np.save(f"{folder}/few.npy", draw(500))


def build(folder, factory, parameters, out):
    vectors = np.concatenate([np.load(f"{folder}/{name}") for name in sorted(os.listdir(folder))])
    index = faiss.index_factory(vectors.shape[1], factory)
    if not index.is_trained:
        index.train(vectors[np.random.default_rng(0).permutation(len(vectors))[:65536]])
    index.add(vectors)
    faiss.ParameterSpace().set_index_parameters(index, parameters)
    faiss.write_index(index, out)


def auto(folder, memory, out):
    from autofaiss import build_index

    build_index(folder, out, f"{out}.json", max_index_memory_usage=memory, current_memory_available="8G", metric_type="l2")


def search(path, queries):
    index, queries = faiss.read_index(path), np.load(queries)
    started = time.perf_counter()
    index.search(queries, 10)
    print(json.dumps(time.perf_counter() - started))


globals()[sys.argv[1]](*sys.argv[2:])
