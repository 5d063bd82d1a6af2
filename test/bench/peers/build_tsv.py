"""An image DB from a 10-column TSV, on all cores: build_tsv.py TSV OUT csv|offsets.

With `csv` the parent reads rows as the extractors' own loaders do, and workers convert them. With `offsets` each worker
reads its own stretch of the file, which is the quickest that plain Python gets.
"""
import base64
import csv
import json
import os
import sys
from multiprocessing import Pool

import lmdb
import msgpack
import msgpack_numpy
import numpy as np

source, out, reader = sys.argv[1:]
STRETCH = 8 << 20


def convert(row):
    name, height, width, objects, conf, attrs, attrs_conf, count, boxes, features = row
    array = lambda text, dtype: np.frombuffer(base64.b64decode(text), dtype)
    conf, boxes = array(conf, "f4"), array(boxes, "f4").reshape(-1, 4)
    size = np.array([int(width), int(height)], "f4")
    start, extent = boxes[:, :2] / size, (boxes[:, 2:] - boxes[:, :2]) / size
    record = {
        "norm_bb": np.hstack([start, start + extent, extent]), "features": array(features, "f4").reshape(int(count), -1),
        "conf": conf[:, None], "objects_id": array(objects, "i8"), "attrs_id": array(attrs, "i8"),
        "attrs_conf": array(attrs_conf, "f4"),
    }
    nbb = min(100, max(10, int((conf > 0.2).sum())))
    kept = np.argsort(-conf, kind="stable")[:nbb]
    record = {field: value[kept].astype("f2") if value.dtype == "f4" else value[kept] for field, value in record.items()}
    key = name if isinstance(name, str) else name.decode()
    return f"{key.lower()}.npz", nbb, msgpack.dumps(record, use_bin_type=True, default=msgpack_numpy.encode)


def convert_stretch(start):
    with open(source, "rb", buffering=1 << 20) as file:
        if start > 0:
            file.seek(start - 1)
            file.readline()
        images = []
        while file.tell() < start + STRETCH and (line := file.readline()):
            images.append(convert(line.rstrip().split(b"\t")))
        return images


if __name__ == "__main__":
    os.makedirs(out)
    csv.field_size_limit(sys.maxsize)
    counts = {}
    with Pool() as pool, lmdb.open(out, map_size=1 << 40) as env:
        if reader == "csv":
            images = pool.imap(convert, csv.reader(open(source, newline=""), delimiter="\t"), chunksize=16)
        else:
            images = (image for some in pool.imap(convert_stretch, range(0, os.path.getsize(source), STRETCH)) for image in some)
        txn = env.begin(write=True)
        for key, nbb, value in images:
            txn.put(key.encode(), value)
            counts[key] = nbb
            if len(counts) % 1000 == 0:
                txn.commit()
                txn = env.begin(write=True)
        txn.put(b"__keys__", json.dumps(list(counts)).encode())
        txn.commit()
    with open(os.path.join(out, "nbb.json"), "w") as file:
        json.dump(counts, file)
