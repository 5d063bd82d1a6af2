"""Writes a 10-column TSV like LXMERT's, with 36 boxes of 2048 features: make_tsv.py FILE COUNT."""
import base64
import sys

import numpy as np

rng = np.random.default_rng(0)
shape = (36, 2048)
# Drawing features takes longer than converting them, so a few sets take turns.
features = [(np.exp(rng.normal(-1.6, 2.2, shape).clip(max=3.7)) * (rng.random(shape) < 0.66)).astype("f4") for _ in range(50)]
with open(sys.argv[1], "wb") as file:
    for index in range(int(sys.argv[2])):
        corners = rng.random((36, 4), "f4") * 240
        corners[:, 2:] += corners[:, :2]
        labels = [rng.integers(0, 1600, 36), rng.random(36, "f4") * 0.9 + 0.08, rng.integers(0, 400, 36), rng.random(36, "f4")]
        arrays = [base64.b64encode(array.tobytes()) for array in [*labels, corners, features[index % 50]]]
        file.write(b"\t".join([b"COCO_train2014_%012d" % index, b"480", b"640", *arrays[:4], b"36", *arrays[4:]]) + b"\r\n")
