"""Reads an export with the libraries that trainers use. Bytes become {"$bytes": SHA-256}."""
import glob
import hashlib
import os

import datasets
import numpy
import webdataset

datasets.disable_progress_bars()


def plain(value):
    if isinstance(value, bytes):
        return {"$bytes": hashlib.sha256(value).hexdigest()}
    if isinstance(value, dict):
        if value.keys() == {"bytes", "path"}:
            return plain(open(value["path"], "rb").read() if value["bytes"] is None else value["bytes"])
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, (list, numpy.ndarray)):
        return [plain(item) for item in (value if isinstance(value, list) else value.tolist())]
    if isinstance(value, int) and abs(value) > 2**53:
        return {"$integer": str(value)}
    return value


def undecoded(feature):
    if isinstance(feature, datasets.List):
        return datasets.List(undecoded(feature.feature))
    return datasets.Image(decode=False) if isinstance(feature, datasets.Image) else feature


def with_datasets(path, cache, **options):
    """For each split: its features as text, and its rows. Each first row is decoded too."""
    splits = {}
    if not options:
        assert datasets.load_dataset_builder(path, cache_dir=cache).info.splits, "the card's splits were not understood"
    for name, split in datasets.load_dataset(path, cache_dir=cache, **options).items():
        split[0]
        features = {column: repr(feature) for column, feature in split.features.items()}
        raw = split.cast(datasets.Features({column: undecoded(feature) for column, feature in split.features.items()}))
        splits[name] = {"features": features, "rows": [plain(row) for row in raw]}
    return splits


def with_webdataset(folder):
    """For each shard, its samples."""
    shards = {}
    for path in sorted(glob.glob(os.path.join(glob.escape(folder), "*.tar"))):
        samples = webdataset.WebDataset([path], shardshuffle=False).decode(partial=True)
        shards[os.path.basename(path)] = [
            plain({key: value for key, value in sample.items() if key not in ("__url__", "__local_path__")})
            for sample in samples
        ]
    return shards
