"""tf_parse.py make FOLDER COUNT writes gzipped Examples. tf_parse.py parse FOLDER parses them with tf.data in batches,
and prints the seconds that took, without importing TensorFlow."""
import glob
import os
import sys
import time

os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
import numpy as np
import tensorflow as tf

FILES, DISTINCT = 8, 5000
FLOATS = {"continuous": 200, "embedding": 64}
INTS = {"binary": 50, "discrete": 20, "user_id": 1, **{f"label_{task}": 1 for task in range(6)}}


def example(rng):
    limits = {"discrete": 1000, "user_id": 2**62}
    features = {name: tf.train.Feature(float_list={"value": rng.normal(size=n) * (rng.random(n) < 0.4)}) for name, n in FLOATS.items()}
    features |= {name: tf.train.Feature(int64_list={"value": rng.integers(0, limits.get(name, 2), n)}) for name, n in INTS.items()}
    return tf.train.Example(features={"feature": features}).SerializeToString()


def make(folder, count):
    rng = np.random.default_rng(0)
    # Repeats lie megabytes apart, far beyond what gzip can see.
    examples = [example(rng) for _ in range(DISTINCT)]
    for part in range(FILES):
        with tf.io.TFRecordWriter(f"{folder}/part-{part}.gz", tf.io.TFRecordOptions("GZIP", compression_level=1)) as writer:
            for index in range(int(count) // FILES):
                writer.write(examples[index % DISTINCT])


def parse(folder):
    spec = {name: tf.io.FixedLenFeature([n], tf.float32) for name, n in FLOATS.items()}
    spec |= {name: tf.io.FixedLenFeature([n], tf.int64) for name, n in INTS.items()}
    started = time.perf_counter()
    records = tf.data.TFRecordDataset(sorted(glob.glob(f"{folder}/*.gz")), "GZIP", 1 << 20, num_parallel_reads=os.cpu_count())
    batches = records.batch(1024).map(lambda raw: tf.io.parse_example(raw, spec), tf.data.AUTOTUNE, deterministic=False)
    count = sum(len(batch["user_id"]) for batch in batches.prefetch(tf.data.AUTOTUNE))
    print(time.perf_counter() - started, count)


{"make": make, "parse": parse}[sys.argv[1]](*sys.argv[2:])
