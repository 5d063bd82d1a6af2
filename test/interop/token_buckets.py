"""UNITER's token-bucket sampling, step by step. The tests' oracle and the benchmark's peer share it."""


def plan_batches(lengths, budget, shuffle, bucket_size=8192, multiple=8, drop_last=False):
    order = list(range(len(lengths)))
    shuffle(order)
    batches = []
    for first in range(0, len(order), bucket_size):
        bucket = sorted(order[first : first + bucket_size], key=lengths.__getitem__, reverse=True)
        longest, batch = 0, []
        for start in range(0, len(bucket), multiple):
            group = bucket[start : start + multiple]
            longest = max(longest, max(lengths[item] for item in group))
            if longest * (len(batch) + multiple) > budget:
                if not batch:
                    raise ValueError("the budget is too small")
                batches.append(batch)
                batch = []
            batch.extend(group)
        if batch and not drop_last:
            batches.append(batch)
    shuffle(batches)
    return batches
