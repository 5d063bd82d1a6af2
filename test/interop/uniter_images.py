"""Reads and writes image DBs with py-lmdb, msgpack-numpy and NumPy, as a trainer's own code would."""
import io
import json
import os

import lmdb
import msgpack
import msgpack_numpy
import numpy as np


def raw_entries(folder):
    with lmdb.open(folder, readonly=True, lock=False) as env, env.begin() as txn:
        return {key.decode(): bytes(value) for key, value in txn.cursor()}


def decode(value, compressed):
    if compressed:
        with np.load(io.BytesIO(value)) as arrays:
            return {name: arrays[name] for name in arrays.files}
    return msgpack.loads(value, raw=False, object_hook=msgpack_numpy.decode)


def encode(arrays, compressed):
    if not compressed:
        return msgpack.dumps(arrays, use_bin_type=True, default=msgpack_numpy.encode)
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)
    return buffer.getvalue()


def read_records(folder):
    entries = raw_entries(folder)
    return {key: decode(entries[key], folder.endswith("_compressed")) for key in json.loads(entries["__keys__"])}


def write_records(folder, records):
    os.makedirs(folder)
    with lmdb.open(folder, map_size=1 << 32) as env, env.begin(write=True) as txn:
        for key, arrays in records.items():
            txn.put(key.encode(), encode(arrays, folder.endswith("_compressed")))
        txn.put(b"__keys__", json.dumps(list(records)).encode())


def convert(path, threshold=0.2, least=10, most=100):
    """The nbb of one npz file, and the arrays to store."""
    with np.load(path) as source:
        arrays = {name: source[name] for name in source.files}
    nbb = min(most, max(least, int((arrays["conf"] > threshold).sum())))
    return nbb, {name: (a.astype(np.float16) if a.dtype == np.float32 else a)[:nbb] for name, a in arrays.items()}


def same_arrays(a, b):
    return list(a) == list(b) and all(a[name].dtype == b[name].dtype and np.array_equal(a[name], b[name]) for name in a)
