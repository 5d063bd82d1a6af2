// The few lines of Python that read an export. They leave its first sample in `sample`.
import type { ExportResult } from './export-dataset.ts';

export function readingCode({ path, format, splits }: Pick<ExportResult, 'path' | 'format' | 'splits'>): string {
  const [folder, split] = [JSON.stringify(path), splits[0].name];
  if (format === 'webdataset') {
    return `from pathlib import Path
import webdataset as wds

folder = Path(${folder})
shards = sorted(map(str, folder.glob("${split}-*.tar")))
dataset = wds.WebDataset(shards, shardshuffle=False).decode("pil")
sample = next(iter(dataset))`;
  }
  if (format === 'conversations') {
    return `import json
from pathlib import Path

folder = Path(${folder})  # the photos' paths start here
dataset = json.loads((folder / "${split}.json").read_text(encoding="utf-8"))
sample = dataset[0]`;
  }
  return `from datasets import load_dataset

dataset = load_dataset(${folder}, split="${split}")
sample = dataset[0]`;
}
