#!/usr/bin/env python3
"""Makes session.mat in MATLAB's v7.3 layout, with hdf5storage. Run it in this directory."""

import os

import h5py
import hdf5storage
import numpy as np

NAME = "session.mat"


def write_chars(file: h5py.File, name: str, rows: list[str]) -> None:
    """As MATLAB stores text: UTF-16, a column of the dataset for each row. hdf5storage would take UTF-32 for some."""
    units = np.array([np.frombuffer(row.encode("utf-16-le", "surrogatepass"), "<u2") for row in rows])
    dataset = file.create_dataset(name, data=units.T)
    dataset.attrs["MATLAB_class"] = np.bytes_("char")
    dataset.attrs["MATLAB_int_decode"] = np.int32(2)


def main() -> None:
    if os.path.exists(NAME):
        os.remove(NAME)
    hdf5storage.savemat(NAME, {
        "title": "Température 20 €",
        "empty": "",
        "wide": "a\U0001D11Eb",
        "gains": np.array([[1.0, 2, 3], [4, 5, 6]]),
        "counts": np.array([[104, 105]], "u2"),
        "labels": np.array(["left", "", "right"], object),
        "subject": {"name": "Ada", "age": 36.0},
    }, store_python_metadata=False)
    with h5py.File(NAME, "a") as file:
        write_chars(file, "rows", ["one", "two"])
        write_chars(file, "surrogates", ["a\U0001D11Eb"])
        write_chars(file, "half_a_pair", ["a\ud834"])


if __name__ == "__main__":
    main()
