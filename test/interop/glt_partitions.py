"""Loads a partitioned graph the way graphlearn-for-pytorch lays it out, with torch and pickle alone."""
import os
import pickle

import torch


def appended(path):
    tensors = []
    with open(path, "rb") as file:
        while file.peek(1):
            tensors.append(pickle.load(file))
    return torch.cat(tensors)


def load(root):
    """The nodes' books and features, and the edges' ends, put back together. Fails unless each lies in exactly one part."""
    with open(f"{root}/META", "rb") as file:
        meta = pickle.load(file)
    parts = range(meta["num_parts"])
    homo = meta["data_cls"] == "homo"
    typed = lambda base, name: os.path.join(root, base) if homo else os.path.join(root, base, name)
    nodes, edges = {}, {}
    for name in meta["node_types"] or ["node"]:
        book = torch.load(typed("node_pb", name) + ".pt")
        features = [None] * len(book)
        for part in parts:
            folder = typed(f"part{part}/node_feat", name)
            ids, rows, id2idx = appended(f"{folder}/ids.pkl"), appended(f"{folder}/feats.pkl"), torch.load(f"{folder}/id2idx.pt")
            assert book.dtype == ids.dtype == torch.int64 and len(ids) == len(rows)
            assert ids.tolist() == (book == part).nonzero().flatten().tolist()
            assert id2idx[ids].tolist() == list(range(len(ids))) and int((id2idx >= 0).sum()) == len(ids)
            for node, row in zip(ids.tolist(), rows.tolist()):
                features[node] = row
        nodes[name] = {"book": book.tolist(), "features": features, "dtype": str(rows.dtype)}
    for kind in meta["edge_types"] or [("node", "near", "node")]:
        assert isinstance(kind, tuple)
        name = "__".join(kind)
        book = torch.load(typed("edge_pb", name) + ".pt")
        ends = [None] * len(book)
        for part in parts:
            rows, cols, eids = (torch.load(f"{typed(f'part{part}/graph', name)}/{file}.pt").tolist() for file in ("rows", "cols", "eids"))
            assert eids == (book == part).nonzero().flatten().tolist()
            for row, col, eid in zip(rows, cols, eids, strict=True):
                ends[eid] = [row, col]
        edges[name] = {"book": book.tolist(), "ends": ends}
    return {"meta": meta, "nodes": nodes, "edges": edges}
