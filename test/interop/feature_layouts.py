"""Writes the same images in every feature layout, and computes in NumPy the records that they should give."""
import base64
import csv
import json
import os
import pickle

import h5py
import lmdb
import numpy as np

from uniter_images import read_records, same_arrays

DIM = 32


def make_images(count, fixed=None):
    rng = np.random.default_rng(7)
    images = []
    for index in range(count):
        n = fixed or int(rng.integers(3, 30))
        w, h = (int(side) for side in rng.integers(300, 700, 2))
        corners = rng.random((n, 4), "f4") / 2
        boxes = (np.hstack([corners[:, :2], corners[:, :2] + corners[:, 2:]]) * [w, h, w, h]).astype("f4")
        conf, objects = rng.random(n, "f4") * 0.7 + 0.01, rng.integers(0, 1600, n)
        cls_prob = np.zeros((n, 1601), "f4")
        cls_prob[:, 0], cls_prob[np.arange(n), objects + 1] = 1 - conf, conf
        images.append(dict(
            id=900 - 7 * index, name=f"COCO_val2014_{900 - 7 * index:012}", n=n, w=w, h=h, boxes=boxes, conf=conf,
            features=rng.random((n, DIM), "f4"), cls_prob=cls_prob, objects_id=objects,
            attrs_id=rng.integers(0, 400, n), attrs_conf=rng.random(n, "f4"),
            objects_name=np.array([f"é{k:04}".encode() for k in objects]).view("u1").reshape(n, -1)))
    return images


def norm_bb(image):
    size = np.array([image["w"], image["h"]], "f4")
    start, extent = image["boxes"][:, :2] / size, (image["boxes"][:, 2:] - image["boxes"][:, :2]) / size
    return np.hstack([start, start + extent, extent])


def b64(array):
    return base64.b64encode(array.tobytes()).decode()


def write_tsv(path, rows):
    with open(path, "w", newline="") as file:
        csv.writer(file, delimiter="\t").writerows(rows)


def detections(image, with_features):
    return [{"rect": image["boxes"][k].tolist(), "class": f"é{image['objects_id'][k]:04}", "conf": float(image["conf"][k]),
             **({"feature": b64(image["features"][k])} if with_features else {})} for k in range(image["n"])]


def rosita(folder, images):
    for i in images:
        np.savez_compressed(f"{folder}/{i['name']}.jpg.npz", x=i["features"], boxes=i["boxes"], image_w=i["w"],
                            image_h=i["h"], text=np.array(["a cat"] * 5))


def mcan(folder, images):
    for index, i in enumerate(images):
        columns = np.ascontiguousarray(i["features"].T) if index % 2 else i["features"].T
        np.savez(f"{folder}/{i['name']}.jpg.npz", x=columns, bbox=i["boxes"], image_w=i["w"], image_h=i["h"])


def butd_pytorch(folder, images):
    for i in images:
        info = dict(objects_id=i["objects_id"], objects_conf=i["conf"], attrs_id=i["attrs_id"], attrs_conf=i["attrs_conf"])
        np.savez_compressed(f"{folder}/{i['name']}.npz", x=i["features"], bbox=i["boxes"], num_bbox=i["n"],
                            image_w=i["w"], image_h=i["h"], info=info)


def butd_tsv(folder, images):
    write_tsv(f"{folder}/val.tsv.0", [[i["id"], i["w"], i["h"], i["n"], b64(i["boxes"]), b64(i["features"])] for i in images])


def lxmert(folder, images):
    write_tsv(f"{folder}/val.tsv", [
        [i["name"], i["h"], i["w"], *(b64(i[k]) for k in ("objects_id", "conf", "attrs_id", "attrs_conf")), i["n"],
         b64(i["boxes"]), b64(i["features"])] for i in images])


def oscar(folder, images):
    write_tsv(f"{folder}/features.tsv", [[i["id"], i["n"], b64(np.hstack([i["features"], norm_bb(i)]))] for i in images])
    write_tsv(f"{folder}/predictions.tsv", [[i["id"], json.dumps({"objects": detections(i, True)})] for i in images[::-1]])


def oscar_json(folder, images):
    with open(f"{folder}/val.feature.tsv", "w") as features, open(f"{folder}/val.label.tsv", "w") as labels:
        for i in images:
            value = {"num_boxes": i["n"], "features": b64(np.hstack([i["features"], norm_bb(i)]))}
            print(i["id"], json.dumps(value), sep="\t", file=features)
            print(i["id"], json.dumps(detections(i, False)[1:]), sep="\t", file=labels)


def scene_graph(folder, images):
    write_tsv(f"{folder}/val.predictions.tsv", [[i["name"], json.dumps(detections(i, True))] for i in images])
    write_tsv(f"{folder}/val.hw.tsv", [[i["name"], json.dumps([{"height": i["h"], "width": i["w"]}])] for i in images])


def mmf_info(image, background):
    return dict(bbox=image["boxes"], num_boxes=np.int64(image["n"]), objects=image["objects_id"], image_width=image["w"],
                image_height=image["h"], cls_prob=image["cls_prob"][:, 0 if background else 1:])


def mmf_npy(folder, images):
    for index, i in enumerate(images):
        np.save(f"{folder}/{i['name']}.npy", np.vstack([i["features"], np.zeros((2, DIM), "f4")]))
        np.save(f"{folder}/{i['name']}_info.npy", mmf_info(i, index % 2))


def mmf_lmdb(folder, images):
    with lmdb.open(f"{folder}/val.lmdb", map_size=1 << 28) as env, env.begin(write=True) as txn:
        keys = [f"val/{i['name']}".encode() for i in images]
        for key, i in zip(keys, images):
            txn.put(key, pickle.dumps(dict(feature_path=key.decode(), features=i["features"], **mmf_info(i, True))))
        txn.put(b"keys", pickle.dumps(keys))


def ban(folder, images, join):
    with h5py.File(f"{folder}/val.hdf5", "w") as file:
        file["image_features"], file["image_bb"] = (join([i[k] for i in images]) for k in ("features", "boxes"))
        file["spatial_features"] = join([norm_bb(i) for i in images])
        if join is np.vstack:
            ends = np.cumsum([i["n"] for i in images])
            file["pos_boxes"] = np.stack([ends - [i["n"] for i in images], ends], 1).astype("i4")
    with open(f"{folder}/val_imgid2idx.pkl", "wb") as file:
        pickle.dump({i["id"]: index for index, i in reversed(list(enumerate(images)))}, file, 0 if join is np.vstack else 4)


def meshed(folder, images):
    with h5py.File(f"{folder}/coco_detections.hdf5", "w") as file:
        for i in images:
            for name in ("features", "boxes", "cls_prob"):
                file[f"{i['id']}_{name}"] = i[name]
    with open(f"{folder}/captions.json", "w") as file:
        json.dump({"images": [dict(id=i["id"], file_name=f"{i['name']}.jpg", width=i["w"], height=i["h"]) for i in images]}, file)


ALL_LABELS = ["conf", "objects_id", "attrs_id", "attrs_conf"]
# The writer, and what a record holds after norm_bb and features.
LAYOUTS = {
    "rosita": (rosita, []), "mcan": (mcan, []), "butd-pytorch": (butd_pytorch, ALL_LABELS), "butd-tsv": (butd_tsv, []),
    "lxmert": (lxmert, ALL_LABELS), "oscar": (oscar, ["conf", "objects_name"]), "oscar-json": (oscar_json, []),
    "scene-graph": (scene_graph, ["conf", "objects_name"]), "mmf-npy": (mmf_npy, ["conf", "objects_id"]),
    "mmf-lmdb": (mmf_lmdb, ["conf", "objects_id"]), "ban-fixed": (lambda *given: ban(*given, np.stack), []),
    "ban-adaptive": (lambda *given: ban(*given, np.vstack), []), "meshed": (meshed, ["conf", "objects_id"]),
}


def images_of(layout):
    return make_images(30, 9 if layout == "ban-fixed" else None)


def write_layout(folder, layout):
    os.makedirs(folder)
    LAYOUTS[layout][0](folder, images_of(layout))
    return {"count": len(images_of(layout)), "hasConfidences": "conf" in LAYOUTS[layout][1]}


def wrong_keys(database, layout):
    """Compares a build with the default threshold, or with --keep-all where the layout has no confidences."""
    fields, records, expected = LAYOUTS[layout][1], read_records(database), {}
    for image in images_of(layout):
        arrays = {"norm_bb": norm_bb(image), **{name: image[name] for name in ["features", *fields]}}
        if "conf" in arrays:
            kept = np.argsort(-image["conf"], kind="stable")[:max(10, (image["conf"] > 0.2).sum())]
            arrays = {name: array[kept] for name, array in {**arrays, "conf": image["conf"][:, None]}.items()}
        expected[f"{image['name'].lower()}.npz"] = {k: v.astype("f2") if v.dtype == "f4" else v for k, v in arrays.items()}
    return [key for key in {*records, *expected} if key not in records or key not in expected or not same_arrays(records[key], expected[key])]
