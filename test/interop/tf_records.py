"""TFRecords as TensorFlow reads them, in a form that can be compared with ours."""
import os

os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
import hashlib

import numpy as np
import tensorflow as tf


def values(feature):
    """The kind, and the values' bytes in hex, so that NaN and large integers compare exactly."""
    kind = feature.WhichOneof("kind")
    if kind is None:
        return "none"
    if kind == "bytes_list":
        return "bytes:" + "".join(value.hex() + "," for value in feature.bytes_list.value)
    dtype = "float32" if kind == "float_list" else "int64"
    return f"{dtype}:" + np.array(getattr(feature, kind).value, dtype).tobytes().hex()


def lines(path, compression=""):
    """A line for each record."""
    for raw in tf.data.TFRecordDataset(path, compression).batch(1000).as_numpy_iterator():
        for record in map(tf.train.SequenceExample.FromString, raw):
            parts = [f"{name}={values(feature)}" for name, feature in record.context.feature.items()]
            parts += [f"{name}[]=" + "|".join(map(values, steps.feature)) for name, steps in record.feature_lists.feature_list.items()]
            yield " ".join(sorted(parts))


def digest(path, compression=""):
    found = list(lines(path, compression))
    return [len(found), hashlib.sha256("\n".join(found).encode()).hexdigest()]
