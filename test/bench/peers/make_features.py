"""Writes compressed npz files like a bottom-up detector's: make_features.py FOLDER COUNT.

The values are shaped after real ones: a third are zero, the rest spread over many orders of magnitude, and they
deflate to about 76%. Each image has 100 boxes, of which about 30 pass a threshold of 0.2.
"""
import sys
from multiprocessing import Pool

import numpy as np


def write(job):
    folder, index = job
    rng = np.random.default_rng(index)
    shape = (100, 2048)
    features = np.exp(rng.normal(-1.6, 2.2, shape).clip(max=3.7)) * (rng.random(shape) < 0.66)
    corners = rng.random((100, 4)) / 2
    boxes = np.hstack([corners[:, :2], corners[:, :2] + corners[:, 2:], corners[:, 2:]])
    conf = np.sort(rng.random(100) ** rng.uniform(2.5, 7))[::-1, None]
    arrays = {"norm_bb": boxes, "features": features, "conf": conf}
    np.savez_compressed(f"{folder}/coco_train2014_{index:012}.npz", **{k: v.astype(np.float16) for k, v in arrays.items()})


if __name__ == "__main__":
    with Pool() as pool:
        pool.map(write, [(sys.argv[1], index) for index in range(int(sys.argv[2]))])
