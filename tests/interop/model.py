"""A plain model of a file, and random edits that change it and say so in the commands of editor.py."""

import math
import random
from dataclasses import dataclass, field, replace
from typing import Any, Iterator, Optional, Union

import numpy as np

NUMBER_TYPES = ["i1", "i4", "f8", "be2"]
VARIABLE_TYPES = ["text", "pair"]
TYPES = NUMBER_TYPES + VARIABLE_TYPES + ["fixed"]
UNLIMITED = -1
MOST_ELEMENTS = 6000


@dataclass
class Attribute:
    values: list[int]
    committed: Optional["Node"]


@dataclass(eq=False)
class Node:
    """An object. Its links lead to nodes, or are the answers that the `link` command gives for them."""
    kind: str
    ordered: bool = False
    # Whether it may have attributes of over 64 KiB, for which libhdf5 needs a version 2 header.
    modern: bool = False
    count: int = 0
    attributes: dict[str, Attribute] = field(default_factory=dict)
    links: dict[str, Union["Node", str]] = field(default_factory=dict)
    type: str = ""
    committed: Optional["Node"] = None
    values: np.ndarray = field(default_factory=lambda: np.zeros(()))
    # Empty unless it is chunked.
    maximum: tuple[int, ...] = ()
    fill: int = 0


def release(node: Union[Node, str, None]) -> None:
    if not isinstance(node, Node):
        return
    node.count -= 1
    if node.count == 0:
        for used in [node.committed, *node.links.values(), *(each.committed for each in node.attributes.values())]:
            release(used)


def word(value: Any) -> str:
    if isinstance(value, np.ndarray):
        value = value.ravel().tolist()
    if isinstance(value, (list, tuple)):
        return ",".join(map(str, value))
    return str(int(value)) if isinstance(value, bool) else str(value)


class Model:
    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(self.random.getrandbits(32))
        # The group that the edits stay in. The root's path is empty.
        self.top = ("", Node("group", count=1))
        # Each command with the answer that it must get; None stands for an error.
        self.script: list[tuple[str, Optional[str]]] = []
        self.by_slab5 = False
        self.read_only = False
        self.modern = False
        self.allows_cycles = True
        self.allows_large_parts = True
        self.allows_plain_edges = True
        self.allows_renames = True

    def say(self, *words: Any, answer: Any = "") -> None:
        self.script.append(("\t".join(map(word, words)), None if answer is None else word(answer)))

    def objects(self, start: Optional[tuple[str, Node]] = None) -> Iterator[tuple[str, Node]]:
        """Each object once."""
        found = [start or self.top]
        seen = {found[0][1]}
        for path, node in found:
            yield path, node
            for name, target in node.links.items():
                if isinstance(target, Node) and target not in seen:
                    seen.add(target)
                    found.append((f"{path}/{name}", target))

    def verify(self, path: str, node: Node) -> None:
        """Looks each link and attribute up by its name too, since a listing hides a mis-sorted index."""
        self.say("count", path or "/", answer=node.count)
        for ordered in {False, node.ordered}:
            arrange: Any = list if ordered else lambda names: sorted(names, key=str.encode)
            self.say("attributes", path or "/", ordered, answer=arrange(node.attributes))
            if node.kind == "group":
                self.say("list", path or "/", ordered, answer=arrange(node.links))
        for name, attribute in node.attributes.items():
            self.say("get", path or "/", name, answer=attribute.values)
        for name, target in node.links.items():
            self.say("link", f"{path}/{name}", answer="hard" if isinstance(target, Node) else target)
        if node.kind == "dataset":
            shape = node.values.shape
            self.say("shape", path, answer=shape)
            # To give a variable-length fill value for a missing chunk, libhdf5 must write to the file.
            if node.values.size and (self.by_slab5 or not (self.read_only and node.type == "text" and node.fill)):
                self.say("read", path, [0] * len(shape), shape, [1] * len(shape), answer=node.values)

    def verify_all(self) -> None:
        for path, node in self.objects():
            self.verify(path, node)

    def edit(self) -> None:
        """One random step, on an object of the kind that the step needs."""
        steps = [
            (self.add_group, "group", 3), (self.add_type, "group", 1), (self.add_dataset, "group", 8),
            (self.add_links, "group", 4), (self.remove_links, "group", 4), (self.move, "group", 3),
            (self.set_attributes, None, 6), (self.remove_attributes, None, 4), (self.rename_attribute, None, 1),
            (self.write, "dataset", 16), (self.read, "dataset", 4), (self.resize, "dataset", 10),
            (self.append, "dataset", 6), (self.fail, None, 4), (self.verify, None, 3), (self.flush, None, 2),
            (self.write_points, "dataset", 4), (self.copy, None, 2),
        ]
        step, kind, _ = self.random.choices(steps, [weight for _, _, weight in steps])[0]
        if chosen := self.pick(kind):
            step(*chosen)

    def pick(self, kind: Optional[str]) -> Optional[tuple[str, Node]]:
        """Favours the first few, so that they come to have long histories."""
        found = [(path, node) for path, node in self.objects() if kind in (None, node.kind)]
        return self.random.choice(found[:self.random.choice([4, None])]) if found else None

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def new_name(self, taken: Any) -> str:
        while True:
            name = self.random.choice(["", "a", "é", "data set ", "n" * 40]) + str(self.random.randrange(3000))
            name *= 40 if self.chance(0.01) else 1
            if name not in taken:
                return name

    def new_values(self, *shape: int) -> np.ndarray:
        return self.numbers.integers(0, self.random.choice([2, 99, 128]), shape)

    def new_type(self) -> tuple[str, str, Optional[Node]]:
        """The word for it, its name, and the committed type that it is, which gains a user."""
        if self.chance(0.2) and (chosen := self.pick("type")):
            chosen[1].count += 1
            return chosen[0], chosen[1].type, chosen[1]
        name = self.random.choice(TYPES)
        return name, name, None

    def link(self, path: str, group: Node, target: Union[Node, str]) -> str:
        name = self.new_name(group.links)
        group.links[name] = target
        if isinstance(target, Node):
            target.count += 1
        return f"{path}/{name}"

    def flush(self, path: str, node: Node) -> None:
        self.say("flush")

    def add_ballast(self) -> None:
        """A sparse dataset that is never read, and pushes all that follows past 4 GiB."""
        self.say("dataset", self.link(*self.top, Node("ballast")), "i1", 5 << 30, 5 << 30, "", "early", 0)

    def add_group(self, path: str, group: Node) -> None:
        node = Node("group", self.chance(0.3), self.modern)
        self.say("group", self.link(path, group, node), node.ordered)

    def add_type(self, path: str, group: Node) -> None:
        node = Node("type", modern=self.modern, type=self.random.choice(TYPES))
        self.say("commit", self.link(path, group, node), node.type)

    def add_links(self, path: str, group: Node) -> None:
        targets = list(self.objects())
        for _ in range(self.random.choice([1, 1, 1, 4, 10, 30, 300 if len(group.links) < 100 else 1])):
            target_path, target = self.random.choice(targets)
            if self.chance(0.005) or (group.modern and self.chance(0.1)):
                self.say("external", self.link(path, group, "external other.h5 /far"), "other.h5", "/far")
            elif self.chance(0.1) and target_path and (self.allows_cycles or target.kind != "group"):
                self.say("hard", self.link(path, group, target), target_path)
            else:
                text = "/" + self.new_name(())[:50] * (100 if self.chance(0.02) else 1)
                self.say("soft", self.link(path, group, "soft " + text), text)

    def some_of(self, names: Any) -> list[str]:
        count = self.random.choice([1, 1, 2, len(names) // 2, len(names) - 3, len(names)])
        return self.random.sample(list(names), max(0, min(count, len(names))))

    def remove_links(self, path: str, group: Node) -> None:
        """When many go, most objects are spared."""
        names = self.some_of(group.links)
        for name in names:
            target = group.links[name]
            if isinstance(target, str) or (target.kind != "ballast" and (len(names) <= 2 or self.chance(0.1))):
                self.say("remove", f"{path}/{name}")
                release(group.links.pop(name))

    def move(self, path: str, group: Node) -> None:
        if not group.links:
            return
        links = dict(group.links)
        name = self.random.choice(list(links))
        # The new parent must be one that is reached without the link.
        target = group.links.pop(name)
        self.say("move", f"{path}/{name}", self.link(*(self.pick("group") or self.top), target))
        release(target)

    def copy(self, path: str, node: Node) -> None:
        copies = {each: replace(each, count=0, modern=self.modern) for _, each in self.objects((path, node))}
        parent_path, parent = self.pick("group") or self.top
        if not self.by_slab5 or len(copies) > 8 or parent in copies or any(each.kind == "ballast" for each in copies):
            return

        def use(target: Any) -> Any:
            if isinstance(target, Node):
                target = copies.get(target, target)
                target.count += 1
            return target

        for each in copies.values():
            each.values, each.committed = each.values.copy(), use(each.committed)
            each.links = {name: use(target) for name, target in each.links.items()}
            each.attributes = {name: Attribute(old.values, use(old.committed)) for name, old in each.attributes.items()}
        self.say("copy", self.link(parent_path, parent, copies[node]), path)

    def set_attributes(self, path: str, node: Node) -> None:
        for _ in range(self.random.choice([1, 1, 1, 3, 10, 60 if len(node.attributes) < 20 else 1])):
            replaces = node.attributes and self.chance(0.3)
            name = self.random.choice(list(node.attributes)) if replaces else self.new_name(node.attributes)
            if replaces and not self.by_slab5:
                self.remove_attribute(path, node, name)
            type_word, type_name, committed = self.new_type() if node.kind != "type" else ("i4", "i4", None)
            large: list[Any] = [(300,), (1100,)] + [(9000,)] * 8 * (type_name == "f8" and node.modern)
            shape = self.random.choice([(), (), (0,), (1,), (3,), (20,)] * 5 + large * self.allows_large_parts)
            values = self.new_values(*shape).ravel().tolist()
            self.say("set", path or "/", name, type_word, shape, values)
            if name in node.attributes:
                release(node.attributes[name].committed)
            node.attributes[name] = Attribute(values, committed)

    def remove_attribute(self, path: str, node: Node, name: str) -> None:
        self.say("unset", path or "/", name)
        release(node.attributes.pop(name).committed)

    def remove_attributes(self, path: str, node: Node) -> None:
        for name in self.some_of(node.attributes):
            self.remove_attribute(path, node, name)

    def rename_attribute(self, path: str, node: Node) -> None:
        if node.attributes and self.allows_renames:
            old, new = self.random.choice(list(node.attributes)), self.new_name(node.attributes)
            self.say("rename", path or "/", old, new)
            node.attributes = {new if name == old else name: each for name, each in node.attributes.items()}

    def new_shape(self, maximum: tuple[int, ...]) -> tuple[int, ...]:
        most = self.random.choice([4, round(200 ** (1 / len(maximum))), int(MOST_ELEMENTS ** (1 / len(maximum)))])
        return tuple(self.random.randint(0 if self.chance(0.1) else 1, most if bound == UNLIMITED else bound)
                     for bound in maximum)

    def new_chunking(self, node: Node) -> tuple[tuple[int, ...], tuple[int, ...], list[str]]:
        """A shape, a chunk shape and features. Between them they call for each of the indexes."""
        rank = self.random.choice([1, 1, 2, 2, 3])
        bounds = tuple(max(1, size) for size in self.new_shape((UNLIMITED,) * rank))
        node.maximum = tuple(UNLIMITED if self.chance(0.4) else size for size in bounds)
        shape = bounds if self.chance(0.4) else self.new_shape(node.maximum)
        sizes = [1, 1, 2, 3, 7, 50 if self.allows_large_parts else 7]
        chunks = tuple(min(size, self.random.choice(sizes)) for size in bounds)
        filters = ["deflate"] if node.type in VARIABLE_TYPES else ["shuffle", "deflate", "fletcher32"]
        features = [name for name in filters if self.chance(0.7)] if self.chance(0.4) else []
        if features and self.chance(0.15) and self.allows_plain_edges:
            shape = bounds
            features.append("plain_edges")
        return shape, bounds if self.chance(0.15) and self.allows_large_parts else chunks, features

    def add_dataset(self, path: str, group: Node) -> None:
        type_word, type_name, committed = self.new_type()
        node = Node("dataset", self.chance(0.2), self.modern, type=type_name, committed=committed)
        if type_name in NUMBER_TYPES + ["text"] and self.chance(0.5):
            node.fill = self.random.randrange(1, 99)
        if self.chance(0.75):
            shape, chunks, features = self.new_chunking(node)
        else:
            shape, chunks = self.random.choice([(), (5,), (0, 3), (20, 30), (4, 5, 6)]), ()
            # Without a fill value libhdf5 leaves contiguous space as it finds it.
            features = ["always_fill"] * (node.fill == 0) + ["compact"] * self.chance(0.4)
        features += ["early"] if self.chance(0.2) else ["late"] * (bool(chunks) and self.chance(0.1))
        features += ["ordered"] * node.ordered
        node.values = np.full(shape, node.fill)
        path = self.link(path, group, node)
        self.say("dataset", path, type_word, shape, node.maximum or shape, chunks, features, node.fill)
        if "plain_edges" in features:
            self.write(path, node)  # libhdf5 cannot grow such a dataset until it has an index.

    def new_slab(self, shape: tuple[int, ...]) -> tuple[tuple[list[int], ...], tuple[slice, ...]]:
        """As start, count and stride, and as an index."""
        index = []
        for size in shape:
            start = self.random.choice([0, self.random.randrange(size)])
            stop = self.random.choice([size, self.random.randint(start + 1, size)])
            index.append(range(start, stop, self.random.choice([1, 1, 1, 2, 5, 97])))
        words = [each.start for each in index], [len(each) for each in index], [each.step for each in index]
        return words, tuple(slice(each.start, each.stop, each.step) for each in index)

    def write(self, path: str, node: Node) -> None:
        if node.values.size:
            words, index = self.new_slab(node.values.shape)
            node.values[index] = values = self.new_values(*words[1])
            self.say("write", path, *words, values)

    def write_points(self, path: str, node: Node) -> None:
        if node.values.size and node.values.ndim:
            places = self.random.sample(range(node.values.size), min(node.values.size, self.random.choice([1, 3, 40])))
            index = np.unravel_index(places, node.values.shape)
            node.values[index] = values = self.new_values(len(places))
            self.say("scatter", path, np.transpose(index), values)

    def read(self, path: str, node: Node) -> None:
        if node.values.size:
            words, index = self.new_slab(node.values.shape)
            self.say("read", path, *words, answer=np.asarray(node.values[index]))

    def reshape(self, node: Node, shape: tuple[int, ...]) -> None:
        kept = tuple(slice(min(sizes)) for sizes in zip(shape, node.values.shape))
        old, node.values = node.values, np.full(shape, node.fill)
        node.values[kept] = old[kept]

    def resize(self, path: str, node: Node) -> None:
        if not node.maximum:
            return
        shape = tuple(self.random.choice(sizes) for sizes in zip(self.new_shape(node.maximum), node.values.shape))
        if math.prod(shape) <= MOST_ELEMENTS:
            self.reshape(node, shape)
            self.say("resize", path, shape)

    def append(self, path: str, node: Node) -> None:
        if UNLIMITED not in node.maximum:
            return
        axis = node.maximum.index(UNLIMITED)
        for _ in range(self.random.choice([1, 2, 12])):
            old_shape = node.values.shape
            values = self.new_values(*old_shape[:axis], self.random.choice([1, 1, 5]), *old_shape[axis + 1:])
            if not 0 < values.size <= MOST_ELEMENTS - node.values.size:
                return
            node.values = np.concatenate([node.values, values], axis)
            if self.by_slab5:
                self.say("append", path, values)
            else:
                start = [size * (each == axis) for each, size in enumerate(old_shape)]
                self.say("resize", path, node.values.shape)
                self.say("write", path, start, values.shape, [1] * values.ndim, values)

    def fail(self, path: str, node: Node) -> None:
        """Calls that slab5 must refuse, most of them after it has begun to work."""
        if not self.by_slab5:
            return
        calls: list[tuple[Any, ...]] = [("unset", path or "/", "missing")]
        calls += [("set", path or "/", name, "i1", 2, (1, 1000)) for name in list(node.attributes)[:1]]
        if len(node.attributes) > 1:
            calls.append(("rename", path or "/", *list(node.attributes)[:2]))
        if node.kind == "group":
            calls.append(("dataset", path + "/new/deeper/data", "i1", 9, 9, 3, "early", 1000))
            for taken in [f"{path}/{name}" for name in list(node.links)[:1]]:
                calls += [("group", taken, False), ("dataset", taken, "text", 50, 50, 3, "early", 7)]
                calls += [("move", f"{path}/{name}", taken) for name in list(node.links)[1:2]]
        shape = node.values.shape
        if node.type == "i1" and node.kind == "dataset" and node.values.size:
            values = [1] * (node.values.size - 1) + [1000]
            calls.append(("write", path, [0] * len(shape), shape, [1] * len(shape), values))
            calls += [("append", path, values)] * (UNLIMITED in node.maximum)
        for call in calls:
            self.say(*call, answer=None)
        self.verify(path, node)
