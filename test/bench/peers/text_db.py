"""A text DB from COCO captions, tokenised word by word on all cores. Usage: CAPTIONS VOCABULARY OUT"""
import json
import multiprocessing
import os
import sys
from collections import defaultdict
from pathlib import Path

import lmdb
import msgpack
from lz4.frame import compress

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).parents[2] / "interop"))
import bert_tokenizer

captions_path, vocabulary_path, out = sys.argv[1:]
tokenizer = bert_tokenizer.load(vocabulary_path)
vocabulary = Path(vocabulary_path).read_text().split("\n")


def encode(example):
    ids, pieces = [], []
    for word in example["caption"].split():
        for place, token in enumerate(tokenizer.encode(word, add_special_tokens=False).ids):
            ids.append(token)
            pieces.append("@@" + vocabulary[token] if place else vocabulary[token])
    image = f"coco_train2014_{example['image_id']:012}.npz"
    example.update(toked_caption=pieces, input_ids=ids, img_fname=image)
    return str(example["id"]), len(ids), image, compress(msgpack.dumps(example, use_bin_type=True))


if __name__ == "__main__":
    id2len, txt2img, img2txts = {}, {}, defaultdict(list)
    with multiprocessing.Pool() as pool, lmdb.open(out, map_size=1 << 40) as env:
        with open(captions_path) as file:
            annotations = json.load(file)["annotations"]
        txn = env.begin(write=True)
        for key, length, image, value in pool.imap(encode, annotations, chunksize=1000):
            txn.put(key.encode(), value)
            id2len[key], txt2img[key] = length, image
            img2txts[image].append(key)
            if len(id2len) % 100_000 == 0:
                txn.commit()
                txn = env.begin(write=True)
        txn.commit()
    for name, content in [("id2len", id2len), ("txt2img", txt2img), ("img2txts", img2txts)]:
        with open(os.path.join(out, f"{name}.json"), "w") as file:
            file.write(json.dumps(content))
