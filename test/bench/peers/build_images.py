"""The usual script, on all cores: build_images.py NPZ_FOLDER OUT plain|compressed parent|workers.

Worker processes load and cut. The last argument says who encodes: the parent, as in UNITER's converter, or the
workers, which is the quickest that plain Python gets.
"""
import io
import json
import os
import sys
from multiprocessing import Pool

import lmdb
import msgpack
import msgpack_numpy
import numpy as np

source, out, encoding, encoder = sys.argv[1:]


def convert(name):
    with np.load(os.path.join(source, name)) as arrays:
        nbb = min(100, max(10, int((arrays["conf"] > 0.2).sum())))
        record = {field: arrays[field][:nbb].astype(np.float16) for field in arrays.files}
    return name, nbb, encode(record) if encoder == "workers" else record


def encode(record):
    if encoding == "plain":
        return msgpack.dumps(record, use_bin_type=True, default=msgpack_numpy.encode)
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **record)
    return buffer.getvalue()


if __name__ == "__main__":
    os.makedirs(out)
    counts = {}
    chunk = 32 if encoder == "workers" else 128
    with Pool() as pool, lmdb.open(out, map_size=1 << 40) as env:
        txn = env.begin(write=True)
        for name, nbb, value in pool.imap_unordered(convert, sorted(os.listdir(source)), chunksize=chunk):
            txn.put(name.encode(), value if encoder == "workers" else encode(value))
            counts[name] = nbb
            if len(counts) % 1000 == 0:
                txn.commit()
                txn = env.begin(write=True)
        txn.put(b"__keys__", json.dumps(list(counts)).encode())
        txn.commit()
    with open(os.path.join(out, "nbb.json"), "w") as file:
        json.dump(counts, file)
