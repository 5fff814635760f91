"""What tests/support/random_edits.hpp calls a group's content, as h5py sees it."""

import h5py

FILL = -7


def words(values):
    return "".join(f" {value.decode() if isinstance(value, bytes) else value}" for value in values.ravel())


def content_text(top):
    lines = []

    def add(path, item):
        lines.append(path + (words(item[...]) if isinstance(item, h5py.Dataset) else ""))
        lines.extend(f"@{name}{words(item.attrs[name])}" for name in sorted(item.attrs))

    top.visititems(add)
    return "".join(line + "\n" for line in lines)


def grow_and_check_fill(top):
    """Growing a dataset must expose only its fill value."""
    paths = []
    top.visit(paths.append)
    for path in paths:
        if path.endswith(("plain", "grid", "checked")):
            old = top[path].shape
            top[path].resize([size + 9 for size in old])
            values = top[path][...]
            values[tuple(slice(size) for size in old)] = FILL
            assert (values == FILL).all(), (top.file.filename, path)
