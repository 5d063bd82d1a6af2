"""What the tests of the Python loader share."""
import numpy as np


def assert_batch(batch, file):
    """`file` is from `boxwood batch --out`."""
    saved = np.load(file)
    assert [name for name in batch if name not in ("ids", "datasets")] == list(saved), (list(batch), file)
    for name in saved:
        np.testing.assert_array_equal(batch[name].numpy(), saved[name], f"{name} of {file}", strict=True)


def refusal(work):
    try:
        work()
    except ValueError as error:
        return str(error)
    return "no error"
