"""Plans batches for a text DB with 36 boxes an image. The sampler has no parallel form. Usage: TEXT_DB BUDGET OUT"""
import json
import random
import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).parents[2] / "interop"))
from token_buckets import plan_batches

text_db, budget, out = sys.argv[1:]
id2len = json.loads(Path(text_db, "id2len.json").read_text())
ids = [key for key, length in id2len.items() if length <= 60]
lengths = [length + 36 for length in id2len.values() if length <= 60]
batches = plan_batches(lengths, int(budget), random.shuffle)
Path(out).write_text(json.dumps({"batches": [[ids[item] for item in batch] for batch in batches]}))
