"""Vector files and retrieval scores in plain NumPy, and the inputs for both."""
import sys

import numpy as np


def make(folder):
    random = np.random.default_rng(0)
    images = random.standard_normal((5000, 512), "f4")
    np.save(f"{folder}/images.npy", images)
    np.save(f"{folder}/texts.npy", images.repeat(5, 0) + 6 * random.standard_normal((25000, 512), "f4"))
    rows = [" ".join(f"{value:.5f}" for value in row) for row in random.normal(size=(1000, 300))]
    with open(f"{folder}/words.txt", "w") as file:
        file.writelines(f"word{number} {rows[number % 1000]}\n" for number in range(50000))


def import_words(path, out):
    vectors = {}
    for line in open(path):
        word, *values = line.split()
        vectors[word] = np.array(values, "f4")
    np.save(out, np.stack(list(vectors.values())).astype("f2"))


def evaluate(texts, images):
    scores = np.load(texts) @ np.load(images).T
    own = scores[np.arange(len(scores)), np.arange(len(scores)) // 5]
    for ranks in (scores > own[:, None]).sum(1), (scores > own.reshape(-1, 5).max(1)).sum(0):
        print([(ranks < k).mean() for k in (1, 5, 10)], np.median(ranks) + 1)


{"make": make, "import": import_words, "eval": evaluate}[sys.argv[1]](*sys.argv[2:])
