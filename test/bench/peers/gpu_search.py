"""Exact inner-product search with torch and faiss-gpu, where each is installed and has a GPU. Prints JSON."""
import json
import statistics
import sys
import time

import numpy as np

BLOCK_ROWS = 262_144


def with_torch(vectors):
    import torch

    device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    if device == "cpu" and accepts != "any":
        sys.exit("it finds no GPU")
    blocks = torch.from_numpy(vectors).to(device).split(BLOCK_ROWS)

    def search(queries, k):
        halves = torch.from_numpy(queries).to(device).half()
        best = [torch.topk(halves @ block.T, min(k, len(block))) for block in blocks]
        rows = torch.cat([part.indices + number * BLOCK_ROWS for number, part in enumerate(best)], 1)
        return rows.gather(1, torch.topk(torch.cat([part.values for part in best], 1), k).indices).cpu().numpy()

    return f"torch.topk ({torch.__version__.split('+')[0]}, {device})", search


def with_faiss(vectors):
    import faiss

    if faiss.get_num_gpus() == 0:
        sys.exit("it finds no GPU")
    options = faiss.GpuMultipleClonerOptions()
    options.shard = options.useFloat16 = True
    index = faiss.index_cpu_to_all_gpus(faiss.IndexFlatIP(vectors.shape[1]), options)
    index.add(vectors.astype(np.float32))
    return "faiss-gpu", lambda queries, k: index.search(queries, k)[1]


def timed(search, queries, k):
    rows, seconds = search(queries, k), []
    for _ in range(3):
        started = time.perf_counter()
        search(queries, k)
        seconds.append(time.perf_counter() - started)
    return {"seconds": statistics.median(seconds), "rows": rows.ravel().tolist()}


library, vectors_file, queries_file, cases, accepts = sys.argv[1:]
label, search = {"torch": with_torch, "faiss": with_faiss}[library](np.load(vectors_file))
queries = np.load(queries_file)
print(json.dumps({"label": label, "runs": [timed(search, queries[:count], k) for count, k in json.loads(cases)]}))
