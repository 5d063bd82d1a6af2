"""One rank of a run in an unpacked package: train_rank.py EXPECTED RANK WORLD.

EXPECTED holds EPOCH-NUMBER.npz for each batch. Without a checkpoint there, it goes through every epoch and saves one
after two batches of epoch 1. With one, it resumes.
"""
import json
import sys
from pathlib import Path

import torch
from boxwood_loader import make_loader
from loader_checks import assert_batch

expected, rank, world = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
checkpoint = expected / "checkpoint.pt"
resumes = checkpoint.exists()
torch.distributed.init_process_group("gloo", f"file://{expected}/meeting-{resumes}", rank=rank, world_size=world)

loader = make_loader("plan.json", num_workers=2, ids=True)
if resumes:
    loader.load_state_dict(torch.load(checkpoint))
seen = {}
for epoch in range(loader.epoch, loader.plan.epochs.stop):
    loader.set_epoch(epoch)
    for step, batch in enumerate(loader, loader.state_dict()["consumed"]):
        assert_batch(batch, expected / f"{epoch}-{step * world + rank}.npz")
        seen.setdefault(epoch, []).append(batch["ids"])
        # As gradients would: it fails if a rank has fewer batches.
        torch.distributed.all_reduce(torch.ones(1))
        if (rank, epoch, step) == (0, 1, 1):
            torch.save(loader.state_dict(), checkpoint)
torch.distributed.destroy_process_group()
print(json.dumps(seen))
