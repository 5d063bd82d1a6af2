"""The quickest faiss index and setting for a recall, found by a search over the usual types, and USearch beside it."""
import glob
import json
import math
import os
import sys
import time

import faiss
import numpy as np
import usearch.index

QUERIES = 2000


def split(source, folder):
    """Unit vectors, queries that are not among them, and their true neighbours."""
    rows = np.random.default_rng(0).permutation(np.load(source).astype("f4"))
    faiss.normalize_L2(rows)
    queries, vectors = rows[:QUERIES], rows[QUERIES:]
    np.save(f"{folder}/vectors.npy", vectors)
    np.save(f"{folder}/queries.npy", queries)
    np.save(f"{folder}/truth.npy", faiss.knn(queries, vectors, 10, faiss.METRIC_INNER_PRODUCT)[1])


def build(data, folder):
    vectors = np.load(f"{data}/vectors.npy")
    count, dim = vectors.shape
    root = 2 ** round(math.log2(math.sqrt(count)))
    codecs = [f"PQ{dim // width}x4fs{r},Refine(SQfp16)" for width in (2, 4) for r in ("", "r")]
    codecs += [f"PQ{dim // 2}x4fs,RFlat", "RaBitQfs,Refine(SQfp16)", "SQ8", "SQfp16"]
    for lists in (root, 2 * root):
        # The types share their centroids, which only saves time.
        means = faiss.Kmeans(dim, lists, niter=10, spherical=True, max_points_per_centroid=128)
        means.train(vectors)
        for codec in codecs:
            index = faiss.index_factory(dim, f"IVF{lists},{codec}", faiss.METRIC_INNER_PRODUCT)
            faiss.extract_index_ivf(index).quantizer.add(means.centroids)
            index.train(vectors[:16384])
            index.add(vectors)
            faiss.write_index(index, f"{folder}/IVF{lists},{codec}.faiss")
    graph = faiss.index_factory(dim, "HNSW32", faiss.METRIC_INNER_PRODUCT)
    graph.add(vectors)
    faiss.write_index(graph, f"{folder}/HNSW32.faiss")
    graph = usearch.index.Index(ndim=dim, metric="ip", dtype="f16")
    graph.add(np.arange(count), vectors)
    graph.save(f"{folder}/fp16.usearch")


def opened(path):
    """A function that searches with a width (nprobe, or the graph's candidates) and a refine factor."""
    if path.endswith(".usearch"):
        graph = usearch.index.Index.restore(path)

        def search_graph(queries, width, _):
            graph.expansion_search = width
            return graph.search(queries, 10).keys

        return search_graph
    index = faiss.read_index(path)

    def search_index(queries, width, factor):
        faiss.ParameterSpace().set_index_parameter(index, "efSearch" if "HNSW" in path else "nprobe", width)
        if factor:
            index.k_factor = factor
        return index.search(queries, 10)[1]

    return search_index


def timed(search, *args):
    started = time.perf_counter()
    hits = search(*args)
    return time.perf_counter() - started, hits


def recall_of(hits, truth):
    return float((hits.astype("i8")[:, :, None] == truth[:, None, :]).any(1).mean())


def recall(data, hits):
    with open(hits) as file:
        print(json.dumps(recall_of(np.array(json.load(file)), np.load(f"{data}/truth.npy"))))


def best(data, pattern, target):
    """Tunes on the very queries that are timed, which Boxwood never sees."""
    queries, truth, target = np.load(f"{data}/queries.npy"), np.load(f"{data}/truth.npy"), float(target)
    found = {"seconds": math.inf}
    for path in sorted(glob.glob(pattern), key=lambda name: ("x4fs" not in name, name)):
        search = opened(path)
        for factor in (4, 2, 3, 6, 8, 12, 16) if "fs" in os.path.basename(path) else (0,):
            short, enough, width = 0, None, 1
            while width <= 1024 and (enough is None or enough - short > max(1, enough // 32)):
                seconds, hits = timed(search, queries, width, factor)
                if recall_of(hits, truth) >= target:
                    enough, reached = width, recall_of(hits, truth)
                elif seconds > 1.5 * found["seconds"] and width > 1:
                    enough = None
                    break
                else:
                    short = width
                width = 2 * width if enough is None else (short + enough) // 2
            if enough:
                seconds = min(timed(search, queries, enough, factor)[0] for _ in range(3))
                if seconds < found["seconds"]:
                    found = {"seconds": seconds, "path": path, "width": enough, "factor": factor, "recall": reached}
    print(json.dumps(found))


def search(data, path, width, factor):
    print(json.dumps(timed(opened(path), np.load(f"{data}/queries.npy"), int(width), int(factor))[0]))


globals()[sys.argv[1]](*sys.argv[2:])
