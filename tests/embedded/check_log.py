"""Checks the bare-metal logger's file with h5py."""

import sys

import h5py
import numpy as np

with h5py.File(sys.argv[1], "r") as file:
    log = file["log"]
    time = np.arange(100000)
    np.testing.assert_array_equal(log["time"], time)
    np.testing.assert_array_equal(log["temperature"], time % 400 / 4)
    np.testing.assert_array_equal(log["level"], time % 2000 - 1000)
    np.testing.assert_equal(log.attrs["site"], "north pier")
