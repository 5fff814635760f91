"""libhdf5's side of editor.py, which describes the commands. It runs on either version."""

import sys
from typing import Any, Optional

import h5py
import numpy as np
from h5py import h5a, h5d, h5f, h5g, h5l, h5o, h5p, h5s, h5t

import libhdf5

TYPES = {
    "i1": np.dtype("i1"), "i4": np.dtype("i4"), "f8": np.dtype("f8"), "be2": np.dtype(">i2"),
    "fixed": h5py.string_dtype("utf-8", 5), "text": h5py.string_dtype(),
    "pair": np.dtype([("number", "i4"), ("text", h5py.string_dtype())]),
}
ORDERED = h5p.CRT_ORDER_TRACKED | h5p.CRT_ORDER_INDEXED


def numbers_in(word: str) -> tuple[int, ...]:
    return tuple(map(int, word.split(","))) if word else ()


def joined(items: Any) -> str:
    return ",".join(item.decode() if isinstance(item, bytes) else str(item) for item in items)


def text_of(number: int, is_variable: bool) -> bytes:
    tail = 0 if not is_variable else 5000 if number == 100 else number % 7
    return b"%d" % number + b"x" * tail if number else b""


def number_of(text: bytes, is_variable: bool) -> int:
    number = int(text.rstrip(b"x") or 0)
    return number if text == text_of(number, is_variable) else -1


def elements_of(word: str, dtype: np.dtype, shape: tuple[int, ...]) -> np.ndarray:
    elements: Any = numbers_in(word)
    if dtype.names:
        elements = [(number, text_of(number, True)) for number in elements]
    elif dtype.kind in "SO":
        elements = [text_of(number, dtype.kind == "O") for number in elements]
    return np.array(elements, dtype).reshape(shape)


def numbers_of(array: np.ndarray) -> str:
    elements = array.ravel().tolist()
    if array.dtype.names:
        return joined(number if number == number_of(text, True) else -1 for number, text in elements)
    if array.dtype.kind in "SO":
        return joined(number_of(text, array.dtype.kind == "O") for text in elements)
    return joined(map(int, elements))


def space_of(shape: tuple[int, ...], maximum: Optional[tuple[int, ...]] = None) -> Any:
    return h5s.create_simple(shape, maximum) if shape else h5s.create(h5s.SCALAR)


def file_access(driver: str, low: str, features: list[str]) -> Any:
    access = h5p.create(h5p.FILE_ACCESS)
    high = h5f.LIBVER_LATEST if low == "latest" else h5f.LIBVER_V110
    access.set_libver_bounds(getattr(h5f, "LIBVER_" + low.upper()), high)
    access.set_fclose_degree(h5f.CLOSE_STRONG)
    drivers = {
        "sec2": access.set_fapl_sec2,
        "stdio": access.set_fapl_stdio,
        "core": lambda: access.set_fapl_core(backing_store=True),
        "family": lambda: access.set_fapl_family(100000, h5p.create(h5p.FILE_ACCESS)),
        "split": lambda: libhdf5.call("H5Pset_fapl_split", access, b"-m.h5", 0, b"-r.h5", 0),
        "multi": lambda: libhdf5.call("H5Pset_fapl_multi", access, None, None, None, None, 0),
    }
    drivers[driver]()
    if "cache_image" in features:
        libhdf5.write_cache_image(access)
    return access


def file_creation(features: list[str]) -> Any:
    creation = h5p.create(h5p.FILE_CREATE)
    if "user_block" in features:
        creation.set_userblock(1024)
    creation.set_sizes(4 if "narrow_offsets" in features else 8, 4 if "narrow_lengths" in features else 8)
    if "small_nodes" in features:
        libhdf5.call("H5Pset_sym_k", creation, 2, 1)
        libhdf5.call("H5Pset_istore_k", creation, 2)
    if "shared" in features:
        libhdf5.share_messages(creation, 20)
    if "paged" in features or "persistent" in features:
        strategy = h5f.FSPACE_STRATEGY_PAGE if "paged" in features else h5f.FSPACE_STRATEGY_FSM_AGGR
        creation.set_file_space_strategy(strategy, "persistent" in features, 1)
    return creation


class Editor:
    """Each public method is a command. What it returns is its answer, if that is text."""

    _file: Any = None

    def _object(self, path: str) -> Any:
        return h5o.open(self._file, path.encode())

    def _type(self, word: str) -> Any:
        return self._object(word) if word[0] == "/" else h5t.py_create(TYPES[word], logical=True)

    def _selected(self, path: str, start: str, count: str, stride: str) -> tuple[Any, Any]:
        dataset = self._object(path)
        space = dataset.get_space()
        if start:
            space.select_hyperslab(numbers_in(start), numbers_in(count), numbers_in(stride))
        return dataset, space

    def open(self, path: str, mode: str, driver: str, low: str, features: str) -> None:
        access = file_access(driver, low, features.split(","))
        if mode == "create":
            self._file = h5f.create(path.encode(), fcpl=file_creation(features.split(",")), fapl=access)
        else:
            self._file = h5f.open(path.encode(), h5f.ACC_RDONLY if mode == "read" else h5f.ACC_RDWR, access)

    def flush(self) -> None:
        h5f.flush(self._file)

    def close(self) -> None:
        self._file.close()

    def group(self, path: str, ordered: str) -> None:
        creation = h5p.create(h5p.GROUP_CREATE)
        if ordered == "1":
            creation.set_link_creation_order(ORDERED)
            creation.set_attr_creation_order(ORDERED)
        h5g.create(self._file, path.encode(), gcpl=creation)

    def commit(self, path: str, name: str) -> None:
        self._type(name).copy().commit(self._file, path.encode())

    def hard(self, path: str, target: str) -> None:
        self._file.links.create_hard(path.encode(), self._file, target.encode())

    def soft(self, path: str, target: str) -> None:
        self._file.links.create_soft(path.encode(), target.encode())

    def external(self, path: str, file: str, target: str) -> None:
        self._file.links.create_external(path.encode(), file.encode(), target.encode())

    def move(self, path: str, target: str) -> None:
        self._file.links.move(path.encode(), self._file, target.encode())

    def remove(self, path: str) -> None:
        self._file.unlink(path.encode())

    def set(self, path: str, name: str, type_name: str, shape: str, values: str) -> None:
        attribute = h5a.create(self._object(path), name.encode(), self._type(type_name), space_of(numbers_in(shape)))
        if values:
            attribute.write(elements_of(values, attribute.dtype, attribute.shape))

    def unset(self, path: str, name: str) -> None:
        h5a.delete(self._object(path), name.encode())

    def rename(self, path: str, name: str, new_name: str) -> None:
        h5a.rename(self._object(path), name.encode(), new_name.encode())

    def dataset(self, path: str, type_name: str, shape: str, maximum: str, chunks: str, features: str,
                fill: str) -> None:
        creation = h5p.create(h5p.DATASET_CREATE)
        datatype = self._type(type_name)
        if chunks:
            creation.set_chunk(numbers_in(chunks))
        settings = {
            "compact": lambda: creation.set_layout(h5d.COMPACT),
            "early": lambda: creation.set_alloc_time(h5d.ALLOC_TIME_EARLY),
            "late": lambda: creation.set_alloc_time(h5d.ALLOC_TIME_LATE),
            "always_fill": lambda: creation.set_fill_time(h5d.FILL_TIME_ALLOC),
            "ordered": lambda: creation.set_attr_creation_order(ORDERED),
            "plain_edges": lambda: libhdf5.call("H5Pset_chunk_opts", creation, 2),
            "shuffle": creation.set_shuffle,
            "deflate": creation.set_deflate,
            "fletcher32": creation.set_fletcher32,
        }
        for feature in filter(None, features.split(",")):
            settings[feature]()
        if fill != "0":
            dtype = TYPES["text"] if datatype.dtype.kind == "O" else np.dtype("i8")
            creation.set_fill_value(elements_of(fill, dtype, ()))
        bounds = tuple(h5s.UNLIMITED if size < 0 else size for size in numbers_in(maximum))
        h5d.create(self._file, path.encode(), datatype, space_of(numbers_in(shape), bounds), creation)

    def resize(self, path: str, shape: str) -> None:
        self._object(path).set_extent(numbers_in(shape))

    def write(self, path: str, start: str, count: str, stride: str, values: str) -> None:
        dataset, space = self._selected(path, start, count, stride)
        dataset.write(space_of(numbers_in(count)), space, elements_of(values, dataset.dtype, numbers_in(count)))

    def scatter(self, path: str, points: str, values: str) -> None:
        dataset, space = self._selected(path, "", "", "")
        space.select_elements(np.reshape(numbers_in(points), (-1, dataset.rank)))
        elements = elements_of(values, dataset.dtype, (-1,))
        dataset.write(space_of(elements.shape), space, elements)

    def read(self, path: str, start: str, count: str, stride: str) -> str:
        dataset, space = self._selected(path, start, count, stride)
        array = np.zeros(numbers_in(count), dataset.dtype)
        dataset.read(space_of(array.shape), space, array)
        return numbers_of(array)

    def shape(self, path: str) -> str:
        return joined(self._object(path).shape)

    def get(self, path: str, name: str) -> str:
        attribute = h5a.open(self._object(path), name.encode())
        array = np.zeros(attribute.shape, attribute.dtype)
        if array.size:
            attribute.read(array)
        return numbers_of(array)

    def link(self, path: str) -> str:
        kind = self._file.links.get_info(path.encode()).type
        if kind == h5l.TYPE_HARD:
            return "hard"
        value = self._file.links.get_val(path.encode())
        return (b"soft " + value if kind == h5l.TYPE_SOFT else b"external %s %s" % value).decode()

    def count(self, path: str) -> str:
        return str(h5o.get_info(self._object(path)).rc)

    def list(self, path: str, ordered: str) -> str:
        names: Any = []
        group = self._object(path)
        group.links.iterate(names.append, idx_type=int(ordered), order=h5py.h5.ITER_INC)
        return joined(names)

    def attributes(self, path: str, ordered: str) -> str:
        names: Any = []
        h5a.iterate(self._object(path), names.append, index_type=int(ordered), order=h5py.h5.ITER_INC)
        return joined(names)


def main() -> None:
    editor = Editor()
    for name in sys.stdin:
        with open(name.rstrip("\n"), encoding="utf-8") as script:
            for line in script:
                command, *words = line.rstrip("\n").split("\t")
                try:
                    print("ok", getattr(editor, command)(*words) or "")
                except Exception as failure:  # h5py has a class for each kind of failure.
                    print("error", repr(failure))
        sys.stdout.flush()


if __name__ == "__main__":
    main()
