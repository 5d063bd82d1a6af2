"""One set of region features, in every arrangement and every container that can hold it."""
import base64
import io
import os
import pickle
import sys
import types
import zipfile

import h5py
import lmdb
import msgpack
import msgpack_numpy
import numpy as np
import safetensors.numpy

COUNTS = {7: 4, 42: 2, 1003: 3}
WIDTH, HEIGHT, DIM = 640, 480, 16


def image(image_id):
    random = np.random.default_rng(image_id)
    count = COUNTS[image_id]
    corners = random.integers(0, 200, (count, 2))
    return {
        "features": random.random((count, DIM), "f4"),
        "boxes": np.hstack([corners, corners + random.integers(50, 200, (count, 2))]).astype("f4"),
        "objects_conf": random.random(count, "f4"),
        "image_w": WIDTH,
        "image_h": HEIGHT,
        "num_boxes": count,
    }


IMAGES = {image_id: image(image_id) for image_id in COUNTS}
ARRAYS = ["features", "boxes", "objects_conf"]


def norm_bb(one):
    """In float32, as UNITER's extractor computes it."""
    size = np.array([WIDTH, HEIGHT], "f4")
    start, extent = one["boxes"][:, :2] / size, (one["boxes"][:, 2:] - one["boxes"][:, :2]) / size
    return np.hstack([start, start + extent, extent])


def expected(by_confidence):
    result = {}
    for image_id, one in IMAGES.items():
        order = np.argsort(-one["objects_conf"]) if by_confidence else slice(None)
        arrays = {"features": one["features"], "norm_bb": norm_bb(one)}
        result[f"t_{image_id:012}.npz"] = {name: array[order].astype("f2").ravel().tolist() for name, array in arrays.items()}
    return result


def columns(join):
    result = {name: np.array([one[name] for one in IMAGES.values()]) for name in ["image_w", "image_h", "num_boxes"]}
    return {"image_id": np.array(list(IMAGES)), **result, **{name: join([one[name] for one in IMAGES.values()]) for name in ARRAYS}}


def padded(arrays):
    return np.stack([np.pad(array, [(0, 4 - len(array))] + [(0, 0)] * (array.ndim - 1)) for array in arrays])


def with_arrays_as(change, one):
    return {name: change(value) if name in ARRAYS else value for name, value in one.items()}


def flat(value, prefix=""):
    if not isinstance(value, dict):
        return {prefix[:-1]: np.asarray(value)}
    return {name: array for key, item in value.items() for name, array in flat(item, f"{prefix}{key}/").items()}


def saved(save):
    buffer = io.BytesIO()
    save(buffer)
    return buffer.getvalue()


def hdf5(value):
    def save(buffer):
        with h5py.File(buffer, "w") as file:
            for name, array in flat(value).items():
                group, _, last = name.rpartition("/")
                if last == "image_w" and array.ndim == 0:
                    file.require_group(group or "/").attrs[last] = array
                else:
                    file[name] = array

    return saved(save)


def torch_name(module, name):
    """A stand-in that is pickled under torch's name, so that torch need not be installed."""
    made = type(name, (), {"__module__": module})
    setattr(sys.modules.setdefault(module, types.ModuleType(module)), name, made)
    return made


STORAGES = {"float32": torch_name("torch", "FloatStorage"), "int64": torch_name("torch", "LongStorage")}
REBUILD = torch_name("torch._utils", "_rebuild_tensor_v2")


def torch_file(value):
    arrays = []

    class Pickler(pickle.Pickler):
        def persistent_id(self, item):
            if isinstance(item, slice):
                array = arrays[item.stop]
                return ("storage", STORAGES[array.dtype.name], str(item.stop), "cpu", array.size)

        def reducer_override(self, item):
            if not isinstance(item, np.ndarray):
                return NotImplemented
            arrays.append(np.ascontiguousarray(item))
            strides = tuple(stride // item.itemsize for stride in arrays[-1].strides)
            return REBUILD, (slice(len(arrays) - 1), 0, item.shape, strides, False, {})

    def save(buffer):
        with zipfile.ZipFile(buffer, "w") as file:
            file.writestr("archive/data.pkl", saved(lambda inner: Pickler(inner, 2).dump(value)))
            for index, array in enumerate(arrays):
                file.writestr(f"archive/data/{index}", array.tobytes())

    return saved(save)


CONTAINERS = {
    "npz": lambda value: saved(lambda buffer: np.savez_compressed(buffer, **flat(value))),
    "npy": lambda value: saved(lambda buffer: np.save(buffer, value)),
    "pkl": pickle.dumps,
    "pt": torch_file,
    "h5": hdf5,
    "safetensors": lambda value: safetensors.numpy.save(flat(value)),
    "msgpack": lambda value: msgpack.dumps(value, default=msgpack_numpy.encode),
}
OLD_MSGPACK = lambda value: msgpack.dumps(value, default=msgpack_numpy.encode, use_bin_type=False)


def write(path, content):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "wb") as file:
        file.write(content)


def write_lmdb(path, records, subdir=True):
    with lmdb.open(path, subdir=subdir, lock=False) as environment, environment.begin(write=True) as transaction:
        for key, value in records.items():
            transaction.put(str(key).encode(), value)


def write_sets(folder):
    """Returns the names of the sources. Those that start with "oscar" have no confidences."""
    by_id = {str(image_id): one for image_id, one in IMAGES.items()}
    sets = {
        "stacked": columns(padded),
        "end-to-end": columns(np.concatenate),
        "keyed": by_id,
        "by-field": {name: {key: one[name] for key, one in by_id.items()} for name in IMAGES[7]},
        "nested": {"train": by_id},
        "oscar": {key: np.hstack([one["features"], norm_bb(one)]) for key, one in by_id.items()},
    }
    for extension, encode in CONTAINERS.items():
        for name, value in sets.items():
            # Without groups, only the last part of a name can be the field.
            if extension not in ["npz", "safetensors"] or name != "by-field":
                write(f"{folder}/{name}.{extension}", encode(value))
        for key, one in by_id.items():
            write(f"{folder}/each-{extension}/{key}.{extension}", encode(one))
    for extension in ["pkl", "pt", "npy"]:
        encode = CONTAINERS[extension]
        write(f"{folder}/list.{extension}", encode([{"img_id": key, **one} for key, one in IMAGES.items()]))
        write(f"{folder}/lists.{extension}", encode(columns(list)))
    write(f"{folder}/lists.msgpack", CONTAINERS["msgpack"](columns(list)))
    write(f"{folder}/oscar-int-keys.pt", torch_file({int(key): value for key, value in sets["oscar"].items()}))

    values = {
        "pickle": pickle.dumps,
        "npz": CONTAINERS["npz"],
        "msgpack": CONTAINERS["msgpack"],
        "old-msgpack": OLD_MSGPACK,
        "base64": lambda one: pickle.dumps(with_arrays_as(lambda array: base64.b64encode(array).decode(), one)),
        "base64-bytes": lambda one: msgpack.dumps(with_arrays_as(lambda array: base64.encodebytes(array.tobytes()), one)),
        "bytes": lambda one: pickle.dumps(with_arrays_as(np.ndarray.tobytes, one)),
        "lists": lambda one: pickle.dumps(with_arrays_as(np.ndarray.tolist, one)),
    }
    for name, encode in values.items():
        write_lmdb(f"{folder}/{name}.lmdb", {key: encode(one) for key, one in by_id.items()})
    records = {key: pickle.dumps(one) for key, one in by_id.items()}
    keys = pickle.dumps([key.encode() for key in records])
    write_lmdb(f"{folder}/mmf.lmdb", {**records, "keys": keys})
    write_lmdb(f"{folder}/single-file.lmdb", {**records, "keys": keys}, subdir=False)
    write_lmdb(f"{folder}/tensorpack.lmdb", {**records, "__keys__": keys, "__len__": pickle.dumps(3)})
    for name in ["each-pt", "keyed.pkl", "single-file.lmdb"]:
        with zipfile.ZipFile(f"{folder}/{name}.zip", "w") as archive:
            path = f"{folder}/{name}"
            for member in [f"{path}/{one}" for one in os.listdir(path)] if os.path.isdir(path) else [path]:
                archive.write(member, os.path.basename(member))
    return sorted(os.listdir(folder))
