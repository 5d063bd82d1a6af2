"""`make FOLDER COUNT` writes photos of COCO's size and weight. `scan FOLDER [draft]` decodes and hashes them."""
import hashlib
import io
import sys
from multiprocessing import Pool
from pathlib import Path

import imagehash
import numpy as np
from PIL import Image

COPY_EVERY = 50


def make(folder, number):
    random = np.random.default_rng(number)
    size = [(640, 480), (640, 427), (480, 640), (500, 375)][number % 4]
    # Noise at several scales, weaker the finer it is, compresses as a photo does.
    pixels = np.full((size[1], size[0], 3), 128.0)
    for side, strength, channels in [(4, 30, 3), (12, 30, 1), (48, 18, 1), (160, 10, 1), (480, 7, 1)]:
        for channel in range(channels):
            layer = Image.fromarray(random.normal(0, strength, (side, side)).astype("f4")).resize(size)
            pixels[..., slice(None) if channels == 1 else slice(channel, channel + 1)] += np.asarray(layer)[..., None]
    photo = Image.fromarray(pixels.clip(0, 255).astype("u1"))
    photo.save(folder / f"{number}.jpg", quality=95)
    if number % COPY_EVERY == 0:
        photo.resize((size[0] // 2, size[1] // 2)).save(folder / f"{number}-half.jpg")


def scan(path, draft):
    data = path.read_bytes()
    photo = Image.open(io.BytesIO(data))
    size = photo.size
    if draft:
        photo.draft("L", (32, 32))
    return hashlib.sha256(data).digest(), size, str(imagehash.phash(photo))


if __name__ == "__main__":
    folder = Path(sys.argv[2])
    with Pool() as pool:
        if sys.argv[1] == "make":
            pool.starmap(make, [(folder, number) for number in range(int(sys.argv[3]))])
        else:
            results = pool.starmap(scan, [(path, "draft" in sys.argv[3:]) for path in folder.glob("*.jpg")], 32)
            print(len(results), len(results) - len({phash for _, _, phash in results}))
