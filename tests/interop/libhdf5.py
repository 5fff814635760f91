"""The calls of libhdf5 that h5py leaves out, on the library that h5py has loaded."""

import ctypes
from typing import Any

import h5py

LIBRARY = ctypes.CDLL(h5py.h5p.__file__)


def call(name: str, *arguments: Any) -> int:
    """h5py's objects are passed as identifiers, and integers in 64 bits."""
    def converted(argument: Any) -> Any:
        while hasattr(argument, "id"):
            argument = argument.id
        return ctypes.c_int64(argument) if isinstance(argument, int) else argument

    status = getattr(LIBRARY, name)(*map(converted, arguments))
    if status < 0:
        raise OSError(f"{name} failed")
    return status


def share_messages(creation: Any, largest_list: int) -> None:
    """Shares every kind of message that can be, in two indexes that become B-trees past `largest_list` entries."""
    dataspaces, datatypes, fill_values, pipelines, attributes = (1 << kind for kind in (1, 3, 5, 11, 12))
    call("H5Pset_shared_mesg_nindexes", creation, 2)
    call("H5Pset_shared_mesg_index", creation, 0, dataspaces | datatypes | fill_values | pipelines, 1)
    call("H5Pset_shared_mesg_index", creation, 1, attributes, 1)
    call("H5Pset_shared_mesg_phase_change", creation, largest_list, largest_list * 3 // 4)


def write_cache_image(access: Any) -> None:
    class Configuration(ctypes.Structure):
        _fields_ = [("version", ctypes.c_int), ("generate_image", ctypes.c_bool), ("save_resize_status", ctypes.c_bool),
                    ("entry_ageout", ctypes.c_int)]

    call("H5Pset_mdc_image_config", access, ctypes.byref(Configuration(1, True, False, -1)))
