"""usage: check_log.py FILE [--rebooted]

Checks a bare-metal logger's file with h5py, and that h5py can go on with a copy of it.
"""

import io
import pathlib
import sys

import h5py
import numpy as np

image = io.BytesIO(pathlib.Path(sys.argv[1]).read_bytes())
with h5py.File(image, "r+") as file:
    log = file["log"]
    log.resize((101000,))
    log[100000:] = log[:1000]
    log.attrs["editor"] = "h5py"

with h5py.File(image, "r") as file:
    log = file["log"]
    time = np.arange(101000) % 100000
    np.testing.assert_array_equal(log["time"], time)
    np.testing.assert_array_equal(log["temperature"], time % 400 / 4)
    np.testing.assert_array_equal(log["level"], time % 2000 - 1000)
    np.testing.assert_equal(log.attrs["editor"], "h5py")
    if "--rebooted" in sys.argv:
        np.testing.assert_equal(log.attrs["site"], b"north pier")
        np.testing.assert_equal(file.attrs["boots"], 2)
        np.testing.assert_array_equal(file["status/flushes"], np.arange(0, 100000, 1000))
    else:
        np.testing.assert_equal(log.attrs["site"], "north pier")
