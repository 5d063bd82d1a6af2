"""Datasets that choose and number their texts as UNITER's do: by id2len.json's order, a length limit and the rank."""
import json
from pathlib import Path
from types import SimpleNamespace

from torch.utils.data import Dataset

hvd = SimpleNamespace(rank=lambda: 0, size=lambda: 1)


class Texts(Dataset):
    """An item is its DB's folder and its id. With `swaps`, each new epoch gives every text the fullest image."""

    def __init__(self, folder, nbb_file, max_txt_len=60, swaps=False):
        lengths, images = (json.loads(Path(folder, name).read_text()) for name in ("id2len.json", "txt2img.json"))
        boxes = json.loads(Path(nbb_file).read_text())
        self.txt_db = SimpleNamespace(db_dir=folder)
        self.ids = [id_ for id_, length in lengths.items() if length <= max_txt_len][hvd.rank() :: hvd.size()]
        self.lens = [lengths[id_] + boxes[images[id_]] for id_ in self.ids]
        if swaps:
            self.new_epoch = lambda: setattr(self, "lens", [lengths[id_] + max(boxes.values()) for id_ in self.ids])

    def __len__(self):
        return len(self.ids)

    def __getitem__(self, index):
        return self.txt_db.db_dir, self.ids[index]
