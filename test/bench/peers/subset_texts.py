"""A random half of a text DB, with each image's texts together, and its side files. Usage: DB OUT"""
import gc
import json
import random
import shutil
import sys
from pathlib import Path

import lmdb

gc.disable()
source, out = map(Path, sys.argv[1:])
id2len, txt2img = (json.loads((source / f"{name}.json").read_bytes()) for name in ("id2len", "txt2img"))
images = list(dict.fromkeys(txt2img.values()))
drawn = set(random.Random(0).sample(images, len(images) // 2))
txt2img = {key: image for key, image in txt2img.items() if image in drawn}
img2txts = {}
for key, image in txt2img.items():
    img2txts.setdefault(image, []).append(key)

# In key order, which lets LMDB append. Closing with a sync makes the output durable, as Boxwood's is.
with lmdb.open(str(source), readonly=True, lock=False) as old, lmdb.open(str(out), map_size=1 << 40, sync=False) as new:
    keys = sorted(key.encode() for key in txt2img)
    with old.begin() as reading:
        for start in range(0, len(keys), 100_000):
            with new.begin(write=True) as writing:
                writing.cursor().putmulti(reading.cursor().getmulti(keys[start : start + 100_000]), append=True)
    new.sync(True)
for name, content in [("id2len", {key: id2len[key] for key in txt2img}), ("txt2img", txt2img), ("img2txts", img2txts)]:
    (out / f"{name}.json").write_text(json.dumps(content))
shutil.copy(source / "meta.json", out)
