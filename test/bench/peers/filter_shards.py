"""Filters shards into new ones with webdataset: a process for each shard, and no photo decoded. Usage: FOLDER OUT"""
import json
import sys
from multiprocessing import Pool
from pathlib import Path

import webdataset

source, out = map(Path, sys.argv[1:3])


def rewrite(shard):
    count = 0
    with webdataset.TarWriter(str(out / shard.name), encoder=False, mtime=0) as writer:
        for sample in webdataset.WebDataset(str(shard), shardshuffle=False):
            facts = json.loads(sample["json"])
            if min(facts["original_width"], facts["original_height"]) >= 200:
                writer.write({key: sample[key] for key in ("__key__", "jpg", "json", "txt")})
                count += 1
    return count


out.mkdir()
with Pool() as pool:
    print(sum(pool.imap_unordered(rewrite, sorted(source.glob("*.tar")))))
