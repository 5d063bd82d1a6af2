"""Feeds PyTorch from a plan that `boxwood buckets --out` wrote. Part of Boxwood, under the MIT licence.

    pip install numpy lmdb msgpack lz4 torch

    loader = make_loader("plan.json", num_workers=4)
    for epoch in loader.plan.epochs:
        loader.set_epoch(epoch)
        for batch in loader:
            ...

Each batch equals `boxwood batch`. The parts are `Plan`, `PlanDataset`, `PlanSampler` and `collate`. The DBs are only
read, and nothing in them is unpickled.
"""

from __future__ import annotations

import hashlib
import io
import json
import os
import re
import sys
import threading
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal, NamedTuple, Union

import lmdb
import lz4.frame
import numpy as np
import torch
from numpy.typing import NDArray
from torch.utils.data import ConcatDataset, DataLoader, Dataset, Sampler

# Not msgpack.unpackb: UNITER has msgpack-numpy replace that with a function that unpickles.
try:
    from msgpack._cmsgpack import unpackb
except ImportError:
    from msgpack.fallback import unpackb

PLAN_VERSION = 1
STATE_VERSION = 1

Array = NDArray[Any]
AnyPath = Union[str, "os.PathLike[str]"]
Gather = Literal["uniter", "identity", "image-first"]
Targets = Literal["class", "number", "answers"]


class LoaderError(ValueError):
    """The plan, the DBs and the run do not fit together."""


@contextmanager
def _at(place: object) -> Iterator[None]:
    """Puts the file or record in front of whatever goes wrong with it."""
    try:
        yield
    except Exception as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error) or type(error).__name__
        raise LoaderError(f"{place}: {cause}") from error


def _read_json(path: Path) -> Any:
    with _at(path):
        return json.loads(path.read_bytes())


# Ids lie in arrays. A forked worker would slowly copy a list or a dict, just by counting references.


def _id_array(ids: Iterable[object]) -> Array:
    return np.array([str(id_).encode() for id_ in ids], dtype=np.bytes_)


class _IdIndex:
    def __init__(self, ids: Array) -> None:
        self._order = np.argsort(ids, kind="stable")
        self._sorted = ids[self._order]

    def find(self, ids: Array) -> Array:
        """The position of each id, or -1."""
        if len(self._sorted) == 0:
            return np.full(len(ids), -1)
        places = np.searchsorted(self._sorted, ids).clip(max=len(self._sorted) - 1)
        return np.where(self._sorted[places] == ids, self._order[places], -1)


# Plans


class _Epoch(NamedTuple):
    """Batch b holds the items from `starts[b]` up to `starts[b + 1]`."""

    ids: Array
    datasets: Array
    starts: Array


def _pack_batches(members: dict[str, Any]) -> dict[str, Any]:
    """Called as each JSON object ends, so that the epochs are never all held as lists."""
    if isinstance(members.get("batches"), list):
        batches, numbers = members["batches"], members.pop("batchDatasets", None)
        sizes = [len(batch) if isinstance(batch, list) else 0 for batch in batches]
        if 0 in sizes or (numbers is not None and [len(batch) for batch in numbers] != sizes):
            raise LoaderError("a batch is not a list of ids of the plan's datasets")
        ids = _id_array(id_ for batch in batches for id_ in batch)
        datasets = np.concatenate(numbers) if numbers else np.zeros(len(ids))
        members["batches"] = _Epoch(ids, datasets.astype(np.int32), np.cumsum([0, *sizes]))
    return members


class Plan:
    """A plan's file. A DB that has changed since the plan was made is refused, unless `allow_changed` is set."""

    def __init__(self, path: AnyPath, *, allow_changed: bool = False) -> None:
        self.path = Path(os.path.abspath(path))
        self._allow_changed = allow_changed
        with _at(self.path):
            plan = json.loads(self.path.read_bytes(), object_hook=_pack_batches)
            if not isinstance(plan, dict) or plan.get("kind") != "plan":
                raise LoaderError('this is not a plan from "boxwood buckets --out"')
            if plan.get("formatVersion", 1) > PLAN_VERSION:
                raise LoaderError(f'it has version {plan["formatVersion"]}; write this file anew with "boxwood loader"')
            self.options: dict[str, Any] = plan["options"]
            self.datasets: list[dict[str, Any]] = plan["datasets"]
            self.world: int = self.options.get("world", 1)
            self._links = {link["path"]: link for link in plan.get("links", [])}
            self._epochs: list[_Epoch] = [epoch["batches"] for epoch in [plan, *plan.get("laterEpochs", [])]]
            first = self.options.get("epoch", 0)
            self.epochs = range(first, first + len(self._epochs))
            for _, datasets, starts in self._epochs:
                if ((datasets < 0) | (datasets >= len(self.datasets))).any():
                    raise LoaderError("a batch names a dataset that the plan lacks")
                if (len(starts) - 1) % self.world:
                    raise LoaderError(f"{self.world} ranks cannot share {len(starts) - 1} batches evenly")

    def locate(self, recorded: str) -> Path:
        """Where a DB is now: beside the plan, as in an unpacked package, or else where it was."""
        link = self._links.get(recorded, {})
        folder = self.path.resolve().parent if self.path.is_symlink() else self.path.parent
        bases = (folder, folder.resolve()) if "relative" in link else ()
        linked = [*(Path(os.path.normpath(base / link["relative"])) for base in bases), Path(recorded)]
        places = [place for place in linked if place.is_dir()]
        places = places or [place for place in _namesakes(recorded, folder) if place.is_dir()]
        if not places:
            raise LoaderError(f"{recorded}: this was a DB of the plan {self.path}, and is gone")
        same = next((place for place in places if self._is_unchanged(recorded, place)), None)
        if same is None:
            self._require_unchanged(recorded, places[0])
        elif same != places[0]:
            warnings.warn(f"{places[0]} has changed, so the original is read: {same}", stacklevel=2)
        return same or places[0]

    def _is_unchanged(self, recorded: str, place: Path) -> bool:
        stored = self._links.get(recorded, {}).get("fingerprint")
        with _at(place):
            return stored is None or stored == _fingerprint(place, int(stored.split(":")[0]))

    def _require_unchanged(self, recorded: str, place: Path) -> None:
        if not self._allow_changed and not self._is_unchanged(recorded, place):
            raise LoaderError(
                f"{place}: this is not the DB for which {self.path} was made ({recorded}), or it has changed since. "
                'Plan again. If "boxwood check" passes the plan, Plan(path, allow_changed=True) reads it as it is'
            )


def _as_plan(plan: Plan | AnyPath) -> Plan:
    return plan if isinstance(plan, Plan) else Plan(plan)


def _namesakes(recorded: str, folder: Path) -> Iterator[Path]:
    """Where a DB would be if it had moved with the plan. In a package, a taken name has its parent's in front."""
    parts = [part for part in recorded.split("/") if part]
    for start, first in enumerate(parts):
        rest = "/".join(parts[start + 1 :])
        yield from (folder / first / rest, folder / f"{first}-{rest}")


_TEXT_DB_FILE = re.compile(
    r"data\.mdb|(id2len|txt2img|img2txts|refs|annotations|categories|images|ans2label)\.json|ans2label\.pkl"
)
_IMAGE_DB_FILE = re.compile(r"data\.mdb|names\.json")


def _fingerprint(db: Path, budget: int) -> str:
    """As Boxwood makes it: from the names of the DB's files, and an even sample of `budget` bytes."""
    own = _TEXT_DB_FILE if (db / "id2len.json").is_file() else _IMAGE_DB_FILE
    record = db / "boxwood.json"
    added = ["detector.json"] if own is _IMAGE_DB_FILE and record.is_file() else []
    names = sorted(name for name in os.listdir(db) if own.fullmatch(name) or name in added)
    checksum = _read_json(record).get("options", {}).get("checksum") if record.is_file() else None
    digest = hashlib.sha256(json.dumps([names, checksum], separators=(",", ":")).encode())
    left = budget
    for done, (size, name) in enumerate(sorted(((db / name).stat().st_size, name) for name in names)):
        share = min(size, max(4096, left // (len(names) - done)))
        blocks = 1 if share == size else min(512, max(2, share // 4096))
        length = share // blocks
        digest.update(f"{size},".encode())
        with open(db / name, "rb") as file:
            for block in range(blocks):
                file.seek(block and (size - length) * block // (blocks - 1))
                digest.update(file.read(length))
        left -= share
    return f"{budget}:{digest.hexdigest()[:32]}"


# LMDB. A handle must not cross a fork, cannot be pickled, and since py-lmdb 2 must be its folder's only one in the
# process. So datasets hold paths, and share the handles here, which open on first use and close before any fork.

_handles: dict[str, Any] = {}
_handles_lock = threading.RLock()


def close_databases() -> None:
    """Closes this process's LMDBs, so that other code can open them. The next read opens them again."""
    with _handles_lock:
        while _handles:
            _handles.popitem()[1].close()


def _before_fork() -> None:
    _handles_lock.acquire()
    close_databases()


def _after_fork_in_child() -> None:
    global _handles_lock
    _handles_lock = threading.RLock()


if sys.platform != "win32":
    os.register_at_fork(
        before=_before_fork, after_in_parent=lambda: _handles_lock.release(), after_in_child=_after_fork_in_child
    )


class _Lmdb:
    def __init__(self, folder: Path, readahead: bool) -> None:
        self._folder, self._readahead = str(folder.resolve()), readahead
        with _at(folder):
            self._stamp = self._read_stamp()

    def _read_stamp(self) -> tuple[int, int]:
        stat = os.stat(os.path.join(self._folder, "data.mdb"))
        # Not the time, since people touch files to keep them on a scratch disk.
        return stat.st_size, stat.st_ino

    def get(self, key: str) -> bytes | None:
        with _handles_lock:
            if self._folder not in _handles:
                if self._read_stamp() != self._stamp:
                    raise LoaderError("the DB was rewritten while in use")
                _handles[self._folder] = lmdb.open(
                    self._folder, readonly=True, create=False, lock=False, readahead=self._readahead
                )
            with _handles[self._folder].begin() as transaction:
                value = transaction.get(key.encode())
                return None if value is None else bytes(value)


def _decode_array(members: dict[Any, Any]) -> Any:
    """An array as msgpack-numpy writes it."""
    if b"nd" not in members:
        return members
    if members.get(b"kind") or np.dtype(members[b"type"]).kind not in "biuf":
        raise LoaderError("an array holds objects or records, not numbers; nothing is ever unpickled")
    return np.frombuffer(members[b"data"], members[b"type"]).reshape(members.get(b"shape", ()))


def _unpack(value: bytes) -> Any:
    return unpackb(value, raw=False, strict_map_key=False, object_hook=_decode_array)


# Image DBs


def _rule_of_options(options: Mapping[str, Any]) -> dict[str, Any] | None:
    if options.get("keepAll"):
        return {"mode": "all"}
    if "numBb" in options:
        return {"mode": "fixed", "numBb": options["numBb"]}
    given = {name: options[name] for name in ("confTh", "minBb", "maxBb") if name in options}
    return {"mode": "threshold", "confTh": 0.2, "minBb": 10, "maxBb": 100, **given} if given else None


def _rule_of_name(name: str) -> dict[str, Any]:
    if match := re.fullmatch(r"feat_numbb(\d+)(_compressed)?", name):
        return {"mode": "fixed", "numBb": int(match[1])}
    if match := re.fullmatch(r"feat_th(\d[\d.e+-]*)_max(\d+)_min(\d+)(_compressed)?", name):
        return {"mode": "threshold", "confTh": float(match[1]), "maxBb": int(match[2]), "minBb": int(match[3])}
    return {"mode": "all"}


def _as_float32(array: Array) -> Array:
    # NumPy widens float16 so slowly that it would be most of the loader's time.
    return torch.from_numpy(array.copy()).float().numpy() if array.dtype == np.float16 else array.astype(np.float32)


class _ImageDb:
    """One variant, cut by a rule as UNITER's loader cuts it."""

    def __init__(self, folder: Path, rule: dict[str, Any] | None, readahead: bool) -> None:
        if not (folder / "data.mdb").is_file():
            raise LoaderError(f"{folder}: this is not one variant of an image DB, such as img_db/feat_numbb36")
        stored = _rule_of_name(folder.name)
        self.folder, self._rule = folder, rule or stored
        if stored["mode"] != "all" and stored != self._rule:
            raise LoaderError(f"{folder}: this variant does not have the plan's rule for boxes, {self._rule}")
        self._lmdb = _Lmdb(folder, readahead)
        self._counts: tuple[_IdIndex, Array] | None = None
        if self._rule["mode"] == "threshold":
            threshold, most, least = (self._rule[name] for name in ("confTh", "maxBb", "minBb"))
            file = folder.parent / f"nbb_th{float(threshold)}_max{most}_min{least}.json"
            if file.is_file():
                counts = {key: count for key, count in _read_json(file).items() if count is not None}
                with _at(file):
                    self._counts = _IdIndex(_id_array(counts)), np.array(list(counts.values()), np.uint32)

    def read(self, key: str) -> Regions | None:
        with _at(f"{self.folder}, image {key}"):
            value = self._lmdb.get(key)
            if value is None:
                return None
            arrays = np.load(io.BytesIO(value), allow_pickle=False) if value[:2] == b"PK" else _unpack(value)
            features, boxes = arrays["features"], arrays["norm_bb"]
            count = self._box_count(key, arrays)
            features, boxes = _as_float32(features[:count]), boxes[:count].astype(np.float32)
            if features.ndim != 2 or features.size == 0 or boxes.shape != (len(features), 6):
                raise LoaderError(f"features of shape {features.shape} and boxes of shape {boxes.shape} do not fit")
            # The seventh column, the relative area, is never stored.
            return Regions(key, len(features), features, np.hstack([boxes, boxes[:, 4:5] * boxes[:, 5:6]]))

    def _box_count(self, key: str, arrays: Mapping[str, Array]) -> int | None:
        rule = self._rule
        if rule["mode"] != "threshold":
            return rule.get("numBb")
        if self._counts is None:
            conf = arrays["conf"]
            # As in UNITER, the threshold is rounded to the array's precision.
            above = np.count_nonzero(conf > conf.dtype.type(rule["confTh"]))
            return int(min(rule["maxBb"], max(rule["minBb"], above)))
        index, counts = self._counts
        place = index.find(_id_array([key]))[0]
        if place < 0:
            raise LoaderError("the nbb file has no such image")
        return int(counts[place])


# The dataset


class Regions(NamedTuple):
    """One image. The arrays are None where the plan names no image DB."""

    key: str
    boxes: int
    img_feat: Array | None = None
    img_pos_feat: Array | None = None


class Row(NamedTuple):
    """`input_ids` has CLS and SEP. With two images, `types` is 1 for the first and 2 for the second."""

    input_ids: Array
    images: list[Regions]
    types: list[int]


class Item(NamedTuple):
    """One text: its id, its DB's position in the plan, its whole record, and its row, or two for paired NLVR2."""

    id: str
    dataset: int
    record: dict[str, Any]
    rows: list[Row]


class _Texts(Dataset[Item]):
    def __init__(self, number: int, folder: Path, images: list[_ImageDb], plan: Plan, readahead: bool) -> None:
        self.db_dir = folder
        self.ids = _id_array(_read_json(folder / "id2len.json"))
        self._number, self._images, self._options = number, images, plan.options
        self._lmdb = _Lmdb(folder, readahead)
        meta = _read_json(folder / "meta.json")
        with _at(folder / "meta.json"):
            self._cls, self._sep = meta["CLS"], meta["SEP"]

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, index: int) -> Item:
        id_ = self.ids[index].decode()
        with _at(f"{self.db_dir}, text {id_}"):
            value = self._lmdb.get(id_)
            if value is None:
                raise LoaderError("no such text")
            record = _unpack(lz4.frame.decompress(value))
            tokens = np.array([self._cls, *record["input_ids"], self._sep])
            if tokens.ndim != 1 or (tokens != tokens.astype(np.int64)).any():
                raise LoaderError("a token id is not an integer")
            keys = record.get("img_fname") or self._listed_images.get(id_)
            if not keys:
                raise LoaderError("the text names no image")
            images = [self._regions(key) for key in ([keys] if isinstance(keys, str) else keys)]
        types = list(range(1, len(images) + 1)) if len(images) > 1 else [0]
        if self._options.get("pairs") == "triplet":
            return Item(id_, self._number, record, [Row(tokens, images, types)])
        return Item(id_, self._number, record, [Row(tokens, [image], [type_]) for image, type_ in zip(images, types)])

    @cached_property
    def _listed_images(self) -> Any:
        file = self.db_dir / "txt2img.json"
        return _read_json(file) if file.is_file() else {}

    def _regions(self, key: str) -> Regions:
        if not self._images:
            return Regions(key, self._options.get("numBb", 0))
        for db in self._images:
            if regions := db.read(key):
                return regions
        raise LoaderError(f"its image, {key}, is not in {' or '.join(str(db.folder) for db in self._images)}")


class PlanDataset(ConcatDataset[Item]):
    """All texts of a plan's DBs, chained, with their regions.

    `images` are variant folders to read in place of the plan's. Turn `readahead` off for DBs larger than memory.
    """

    def __init__(self, plan: Plan | AnyPath, *, images: Sequence[AnyPath] = (), readahead: bool = True) -> None:
        plan = _as_plan(plan)
        if isinstance(images, (str, os.PathLike)):
            raise LoaderError("images must be a list of folders")
        # An open handle may be that of a DB which has been built again since.
        close_databases()
        chosen = _rule_of_options(plan.options)
        named = [_ImageDb(Path(os.path.abspath(path)), chosen, readahead) for path in images]
        opened: dict[str, _ImageDb] = {}

        def linked(path: str, rule: dict[str, Any] | None) -> _ImageDb:
            key = f"{path} {rule}"
            if key not in opened:
                opened[key] = _ImageDb(plan.locate(path), rule, readahead)
            return opened[key]

        parts = []
        for number, dataset in enumerate(plan.datasets):
            if named:
                # As in a training config, the lists pair up. An image that its own DB lacks may be in another.
                own = list(dict.fromkeys([named[number if number < len(named) else 0], *named]))
            else:
                rules = dataset.get("boxRules") or [chosen] * len(dataset["images"])
                own = [linked(path, rule) for path, rule in zip(dataset["images"], rules)]
            if not own:
                message = "The plan names no image DB, so img_feat and img_pos_feat are left out; give images=[FOLDER]"
                warnings.warn(message, stacklevel=2)
            parts.append(_Texts(number, plan.locate(dataset["text"]), own, plan, readahead))
        super().__init__(parts)


# Collating


def collate(
    items: Sequence[Item],
    *,
    gather: Gather = "uniter",
    targets: Targets | None = None,
    num_answers: int | None = None,
    ids: bool = False,
) -> dict[str, Any]:
    """The tensors of `boxwood batch`, whose flags these are. `ids` adds the lists `ids` and `datasets`."""
    _check_collate_options(gather, targets, num_answers)
    rows = [row for item in items for row in item.rows]
    text = np.array([[len(row.input_ids)] for row in rows])
    boxes = np.array([[sum(image.boxes for image in row.images)] for row in rows])
    text_slots, box_slots = int(text.max()), int(boxes.max())
    slot = np.tile(np.arange((text + boxes).max(), dtype=np.int64), (len(rows), 1))

    batch: dict[str, Array] = {
        "input_ids": _padded([[row.input_ids] for row in rows], text_slots, np.int64),
        "position_ids": np.arange(text_slots, dtype=np.int64)[None],
    }
    if rows[0].images[0].img_feat is not None:
        _require_one_width([image for row in rows for image in row.images])
        for name in ("img_feat", "img_pos_feat"):
            arrays = [[getattr(image, name) for image in row.images] for row in rows]
            batch[name] = _padded(arrays, box_slots, np.float32)
    used = slot < text + boxes
    batch["attn_masks"] = used.astype(np.int64)
    if gather == "uniter":
        batch["gather_index"] = np.where(used & (slot >= text), text_slots + slot - text, slot)
    elif gather == "image-first":
        batch["gather_index"] = np.where(slot < boxes, text_slots + slot, np.where(used, slot - boxes, 0))
    else:
        batch["gather_index"] = slot
    if any(row.types[0] for row in rows):
        types = [[np.full(image.boxes, type_) for image, type_ in zip(row.images, row.types)] for row in rows]
        batch["img_type_ids"] = _padded(types, box_slots, np.int64)
    if targets:
        batch["targets"] = np.stack([_target(item, targets, num_answers or 0) for item in items])

    tensors = {name: torch.from_numpy(array) for name, array in batch.items()}
    labels = {"ids": [item.id for item in items], "datasets": [item.dataset for item in items]} if ids else {}
    return {**tensors, **labels}


def _check_collate_options(gather: str, targets: str | None, num_answers: int | None) -> None:
    if gather not in ("uniter", "identity", "image-first"):
        raise LoaderError(f"gather must be uniter, identity or image-first, not {gather!r}")
    if targets not in (None, "class", "number", "answers"):
        raise LoaderError(f"targets must be class, number or answers, not {targets!r}")
    if (targets == "answers") != (num_answers is not None):
        raise LoaderError('targets="answers" and num_answers go together')


def _padded(rows: list[list[Array]], slots: int, dtype: type[np.generic]) -> Array:
    """Each row's arrays one after another, then zeros."""
    padded = np.zeros((len(rows), slots, *rows[0][0].shape[1:]), dtype)
    for row, arrays in zip(padded, rows):
        start = 0
        for array in arrays:
            row[start : start + len(array)] = array
            start += len(array)
    return padded


def _require_one_width(images: list[Regions]) -> None:
    widths = {image.img_feat.shape[1]: image.key for image in images if image.img_feat is not None}
    if len(widths) > 1:
        raise LoaderError(", but ".join(f"{key} has {width} values for each box" for width, key in widths.items()))


def _is_number(value: object) -> bool:
    return type(value) in (int, float)


def _is_whole(value: Any) -> bool:
    return _is_number(value) and value % 1 == 0 and abs(value) < 2**53


def _target(item: Item, kind: Targets, num_answers: int) -> Array:
    target: Any = item.record.get("target")
    if kind == "class" and _is_whole(target):
        return np.array(target, np.int64)
    if kind == "number" and _is_number(target):
        return np.array(target, np.float32)
    if kind == "answers" and isinstance(target, dict):
        labels, scores = target.get("labels"), target.get("scores")
        if (
            isinstance(labels, list)
            and isinstance(scores, list)
            and len(labels) == len(scores)
            and all(_is_whole(label) and 0 <= label < num_answers for label in labels)
            and all(map(_is_number, scores))
        ):
            row = np.zeros(num_answers, np.float32)
            row[np.array(labels, np.int64)] = scores
            return row
    wanted = {"class": "a whole number", "number": "a number", "answers": f"labels below {num_answers} with scores"}
    raise LoaderError(f"text {item.id}: its target is {target!r}, not {wanted[kind]}")


# The sampler


def _find_rank() -> tuple[int, int]:
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        return torch.distributed.get_rank(), torch.distributed.get_world_size()
    for rank, world in (
        ("RANK", "WORLD_SIZE"),
        ("HOROVOD_RANK", "HOROVOD_SIZE"),
        ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    ):
        if rank in os.environ and world in os.environ:
            return int(os.environ[rank]), int(os.environ[world])
    return 0, 1


@contextmanager
def unsplit(horovod: Any) -> Iterator[None]:
    """UNITER's datasets keep only their rank's share of the texts. Those made in `with unsplit(hvd):` keep all."""
    rank, size = horovod.rank, horovod.size
    horovod.rank, horovod.size = lambda: 0, lambda: 1
    try:
        yield
    finally:
        horovod.rank, horovod.size = rank, size


class PlanSampler(Sampler[list[int]]):
    """A `batch_sampler` that gives this rank its batches of the plan, as positions in `dataset`.

    `dataset` is a PlanDataset, or has its text ids in `ids` as UNITER's have, or is a ConcatDataset of such, one for
    each of the plan's text DBs. `rank` and `world` come from torch.distributed or the launcher, unless given. An epoch
    that is not planned is an error; with `repeat`, the planned ones come round again.
    """

    def __init__(
        self,
        plan: Plan | AnyPath,
        dataset: Dataset[Any],
        *,
        rank: int | None = None,
        world: int | None = None,
        repeat: bool = False,
    ) -> None:
        self.plan = plan = _as_plan(plan)
        if rank is None and world is None:
            rank, world = _find_rank()
        if rank is None or world is None or not 0 <= rank < world:
            raise LoaderError(f"give both rank and world, with 0 <= rank < world (got {rank} and {world})")
        if world != plan.world:
            raise LoaderError(
                f"{plan.path}: the plan is for --world {plan.world}, but the world size is {world}. "
                f'Plan again with "boxwood buckets --world {world}"'
            )
        self.rank, self.world, self._repeat = rank, world, repeat
        self._parts: list[Any] = list(dataset.datasets) if isinstance(dataset, ConcatDataset) else [dataset]
        self._positions = self._find_positions()
        self.epoch = plan.epochs[0]
        self._is_epoch_chosen = False
        # Batches of this rank in this epoch: where the next pass starts, and how far the present one has come.
        self._start = self._handed_out = 0

    def _find_positions(self) -> list[Array]:
        """Of every epoch and rank, so that a mismatch stops all ranks before the first step."""
        plan = self.plan
        if len(self._parts) != len(plan.datasets):
            counts = f"{len(plan.datasets)} text DBs, but the dataset has {len(self._parts)}"
            raise LoaderError(f"{plan.path}: the plan has {counts}. Give a ConcatDataset with one dataset for each")
        positions = [np.zeros(len(epoch.ids), np.int64) for epoch in plan._epochs]
        offset = 0
        for number, (part, recorded) in enumerate(zip(self._parts, plan.datasets)):
            if not hasattr(part, "ids") or len(part.ids) != len(part):
                raise LoaderError(f"dataset {number} must have the text id of each of its items in `ids`")
            # Text DBs often have the same ids, so ids alone would not show that two are swapped.
            if folder := getattr(getattr(part, "txt_db", part), "db_dir", None):
                plan._require_unchanged(recorded["text"], Path(folder))
            index = _IdIndex(part.ids if isinstance(part, _Texts) else _id_array(part.ids))
            for epoch, found in zip(plan._epochs, positions):
                own = epoch.datasets == number
                places = index.find(epoch.ids[own])
                if len(absent := epoch.ids[own][places < 0]):
                    raise LoaderError(
                        f"{plan.path}: dataset {number} lacks {len(absent)} of the plan's {len(places)} texts, such as "
                        f"{absent[0].decode()}. It must hold all of them on every rank: make UNITER's datasets inside "
                        f"`with unsplit(hvd):`, and with max_txt_len={plan.options.get('maxTxtLen')} as in the plan"
                    )
                found[own] = offset + places
            offset += len(part)
        return positions

    def _place_of(self, epoch: int) -> int:
        planned = self.plan.epochs
        if epoch not in planned and not self._repeat:
            raise LoaderError(
                f"{self.plan.path}: epoch {epoch} is not planned, only {planned[0]} to {planned[-1]}. "
                'Plan more with "boxwood buckets --epochs N", or give repeat=True to go through these again'
            )
        return (epoch - planned[0]) % len(planned)

    def _count(self, epoch: int) -> int:
        return (len(self.plan._epochs[self._place_of(epoch)].starts) - 1) // self.world

    def _hash(self, epoch: int) -> str:
        """Of the epoch's batches alone, so that it survives packing the plan and planning more epochs."""
        ids, datasets, starts = self.plan._epochs[self._place_of(epoch)]
        digest = hashlib.sha256(f"{self.world},".encode())
        for array in (ids, datasets.astype("<i4"), starts.astype("<i8")):
            digest.update(array.tobytes())
        return digest.hexdigest()

    def _enter(self, epoch: int, start: int) -> None:
        # The hash reads every id, and StatefulDataLoader asks for the state at every batch.
        self._epoch_hash = self._hash(epoch)
        if epoch != self.epoch:
            # UNITER's ItmDataset draws other wrong images, which UNITER's own sampler has it do.
            for part in self._parts:
                if hasattr(part, "new_epoch"):
                    part.new_epoch()
        self.epoch, self._start, self._handed_out = epoch, start, start

    @cached_property
    def _epoch_hash(self) -> str:
        return self._hash(self.epoch)

    def set_epoch(self, epoch: int) -> None:
        """Call it before each epoch. For the epoch of a state that was just loaded, it keeps the place."""
        self._enter(epoch, self._start if epoch == self.epoch else 0)
        self._is_epoch_chosen = True

    def __len__(self) -> int:
        """This rank's batches in the whole of the present epoch, also after a resume."""
        return self._count(self.epoch)

    def __iter__(self) -> Iterator[list[int]]:
        place = self._place_of(self.epoch)
        self._warn_if_over_budget(place)
        self._handed_out = self._start
        return self._batches(place, self._start)

    def _batches(self, place: int, start: int) -> Iterator[list[int]]:
        # Only now, since a DataLoader makes iterators that it never uses.
        self._start = 0
        starts = self.plan._epochs[place].starts
        for number in range(start * self.world + self.rank, len(starts) - 1, self.world):
            self._handed_out = number // self.world + 1
            yield self._positions[place][starts[number] : starts[number + 1]].tolist()

    def _warn_if_over_budget(self, place: int) -> None:
        starts, budget = self.plan._epochs[place].starts, self.plan.options["maxTokens"]
        if len(starts) == 1 or not all(hasattr(part, "lens") for part in self._parts):
            return
        lengths = np.concatenate([part.lens for part in self._parts])[self._positions[place]]
        most = int((np.maximum.reduceat(lengths, starts[:-1]) * np.diff(starts)).max())
        if most > budget:
            warnings.warn(
                f"By the dataset's own `lens`, a batch needs {most} tokens, and the budget is {budget}. Plan with the "
                'image DB that it reads, and with "boxwood buckets --worst-case" if it swaps images, as ITM does',
                stacklevel=3,
            )

    def state_dict(self, consumed: int | None = None) -> dict[str, Any]:
        """The place after `consumed` batches of this epoch. It is the same on every rank.

        A DataLoader fetches ahead, so the sampler cannot know that number. PlanLoader counts it, and torchdata's
        StatefulDataLoader keeps each state with its batch. With any other loader, count it yourself.
        """
        if consumed is None:
            if self._handed_out != self._start and not _is_called_by_torchdata():
                raise LoaderError(
                    "The sampler cannot know how many batches were consumed, since a DataLoader fetches ahead. "
                    "Call state_dict(consumed=N), or that of a PlanLoader or a StatefulDataLoader"
                )
            consumed = self._handed_out
        if not 0 <= consumed <= len(self):
            raise LoaderError(f"consumed is {consumed}, but epoch {self.epoch} has {len(self)} batches for each rank")
        return {"formatVersion": STATE_VERSION, "plan": self._epoch_hash, "epoch": self.epoch, "consumed": consumed}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """The next pass gives the rest of the state's epoch. No data is read for the batches that it skips."""
        if state.get("formatVersion") != STATE_VERSION:
            raise LoaderError("this is not a sampler's state, or it is from a newer loader")
        epoch, consumed = state["epoch"], state["consumed"]
        if state["plan"] != self._hash(epoch) or not 0 <= consumed <= self._count(epoch):
            raise LoaderError(f"{self.plan.path}: the state is of another plan, with other batches in epoch {epoch}")
        # StatefulDataLoader loads a state only as its next pass starts, which is after the caller's set_epoch.
        if self._is_epoch_chosen and epoch != self.epoch and _is_called_by_torchdata():
            if consumed == self._count(epoch) and self.epoch == epoch + 1:
                return
            raise LoaderError(f"the state is from epoch {epoch}, but set_epoch chose {self.epoch}")
        self._enter(epoch, consumed)


def _is_called_by_torchdata() -> bool:
    """Whether the function that asks this was."""
    return str(sys._getframe(2).f_globals.get("__name__")).startswith("torchdata.")


# The loader


class PlanLoader(DataLoader[Any]):
    """A DataLoader over a PlanSampler that counts the batches consumed, so that a run can resume."""

    def __init__(self, dataset: Dataset[Any], batch_sampler: PlanSampler, **options: Any) -> None:
        if not options.get("in_order", True):
            raise LoaderError("in_order=False would lose the place in the epoch")
        super().__init__(dataset, batch_sampler=batch_sampler, **options)
        self.plan = batch_sampler.plan
        self._sampler = batch_sampler
        self._consumed = batch_sampler._start

    @property
    def epoch(self) -> int:
        return self._sampler.epoch

    def set_epoch(self, epoch: int) -> None:
        self._sampler.set_epoch(epoch)
        self._consumed = self._sampler._start

    def __iter__(self) -> Iterator[Any]:  # type: ignore[override]
        self._consumed = self._sampler._start
        for batch in super().__iter__():
            self._consumed += 1
            yield batch

    def state_dict(self) -> dict[str, Any]:
        """The place after the last batch that was given."""
        return self._sampler.state_dict(self._consumed)

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self._sampler.load_state_dict(state)
        self._consumed = self._sampler._start


def make_loader(
    plan: Plan | AnyPath,
    *,
    rank: int | None = None,
    world: int | None = None,
    repeat: bool = False,
    images: Sequence[AnyPath] = (),
    readahead: bool = True,
    gather: Gather = "uniter",
    targets: Targets | None = None,
    num_answers: int | None = None,
    ids: bool = False,
    **options: Any,
) -> PlanLoader:
    """Joins PlanSampler, PlanDataset and `collate`, whose options these are. Others go to the DataLoader."""
    _check_collate_options(gather, targets, num_answers)
    plan = _as_plan(plan)
    dataset = PlanDataset(plan, images=images, readahead=readahead)
    sampler = PlanSampler(plan, dataset, rank=rank, world=world, repeat=repeat)
    collate_fn = partial(collate, gather=gather, targets=targets, num_answers=num_answers, ids=ids)
    return PlanLoader(dataset, sampler, collate_fn=collate_fn, **options)
