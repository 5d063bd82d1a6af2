"""Adds vectors to a FAISS file as faiss does it: read, add, write, and replace once it is on the disk."""
import json
import os
import sys

import numpy as np


def make(folder, count, dim):
    random = np.random.default_rng(0)
    np.save(f"{folder}/new.npy", random.random((10_000, dim), dtype=np.float32).astype(np.float16))
    rows = np.lib.format.open_memmap(f"{folder}/vectors.npy", "w+", np.float16, (count, dim))
    for start in range(0, count, 1 << 20):
        rows[start : start + (1 << 20)] = random.random((min(1 << 20, count - start), dim), dtype=np.float32)
    rows.flush()


def add(folder, vectors, out):
    import faiss

    index, new = faiss.read_index(f"{folder}/index.faiss"), np.load(vectors).astype(np.float32)
    index.add_with_ids(new, np.arange(index.ntotal, index.ntotal + len(new)))
    faiss.write_index(index, out + ".partial")
    with open(out + ".partial", "rb") as file:
        os.fsync(file.fileno())
    os.replace(out + ".partial", out)
    print(json.dumps({"count": index.ntotal}))


if sys.argv[1] == "make":
    make(sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
else:
    add(*sys.argv[2:])
