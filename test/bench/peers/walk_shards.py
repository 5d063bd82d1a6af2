"""Walks shards with webdataset on all cores, decoding texts and JSON but no photo. Usage: FOLDER"""
import json
import sys
from multiprocessing import Pool
from pathlib import Path

import webdataset


def walk(shard):
    count = 0
    for sample in webdataset.WebDataset(str(shard), shardshuffle=False):
        sample["txt"].decode()
        json.loads(sample["json"])
        count += 1
    return count


with Pool() as pool:
    print(sum(pool.imap_unordered(walk, sorted(Path(sys.argv[1]).glob("*.tar")))))
