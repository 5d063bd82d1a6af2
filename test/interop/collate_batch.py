"""A batch of a plan, collated from the stored files with NumPy alone."""
import json
from pathlib import Path

import lmdb
import lz4.frame
import msgpack
import msgpack_numpy
import numpy as np


def pad(arrays):
    longest = max(len(array) for array in arrays)
    return np.stack([np.pad(a, [(0, longest - len(a))] + [(0, 0)] * (a.ndim - 1)) for a in arrays])


def collate(text_db, image_db, ids, gather, triplet=False):
    meta = json.loads(Path(text_db, "meta.json").read_text())
    nbb = json.loads(next(Path(image_db).parent.glob("nbb_*.json")).read_text())
    texts, images = (lmdb.open(path, readonly=True, lock=False).begin() for path in (text_db, image_db))
    rows = []
    for id_ in ids:
        record = msgpack.loads(lz4.frame.decompress(texts.get(id_.encode())))
        tokens = np.array([meta["CLS"], *record["input_ids"], meta["SEP"]])
        paired = isinstance(record["img_fname"], list)
        regions = []
        for number, key in enumerate(record["img_fname"] if paired else [record["img_fname"]], 1):
            arrays = msgpack.loads(images.get(key.encode()), object_hook=msgpack_numpy.decode)
            features, boxes = (arrays[name][: nbb[key]].astype(np.float32) for name in ("features", "norm_bb"))
            regions.append((features, np.hstack([boxes, boxes[:, 4:5] * boxes[:, 5:]]), np.full(len(boxes), number)))
        if triplet:
            regions = [[np.concatenate(parts) for parts in zip(*regions)]]
        rows += [(tokens, *region) for region in regions]

    tokens, features, boxes, types = zip(*rows)
    sizes = [(len(t), len(f)) for t, f in zip(tokens, features)]
    slots = max(t for t, _ in sizes)
    masks = pad([np.ones(t + n, np.int64) for t, n in sizes])
    index = np.tile(np.arange(masks.shape[1]), (len(rows), 1))
    for row, (t, n) in enumerate(sizes):
        if gather == "uniter":
            index[row, t : t + n] = slots + np.arange(n)
        elif gather == "image-first":
            index[row] = 0
            index[row, : n + t] = np.r_[slots + np.arange(n), np.arange(t)]
    batch = dict(input_ids=pad(tokens), position_ids=np.arange(slots)[None], img_feat=pad(features), img_pos_feat=pad(boxes))
    batch.update(attn_masks=masks, gather_index=index)
    return {**batch, "img_type_ids": pad(types)} if paired else batch
