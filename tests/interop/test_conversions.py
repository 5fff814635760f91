"""Seeded conversions between random datatypes, against libhdf5's; and references as libhdf5 follows them."""

import ctypes
import random
from fractions import Fraction

import h5py
import numpy as np
from h5py import h5d, h5s, h5t

from support import BOTH, NEW, InteropTest, helper, run, slab5

COUNT = 48
# Exponent bits, mantissa bits.
FLOATS = [(2, 1), (2, 3), (3, 2), (4, 3), (5, 2), (5, 10), (8, 7), (8, 23), (11, 52), (15, 112), (7, 16), (9, 30)]
ORDERS = (h5t.ORDER_LE, h5t.ORDER_BE)


def random_integer(rng):
    size = rng.choice([1, 2, 3, 4, 8, 16])
    precision = rng.choice([8 * size, rng.randint(4 * size + 1, 8 * size)])
    made = rng.choice([h5t.STD_I8LE, h5t.STD_U8LE]).copy()
    made.set_size(size)
    made.set_precision(precision)
    made.set_offset(rng.randint(0, 8 * size - precision))
    made.set_order(rng.choice(ORDERS))
    return made


def random_float(rng):
    exponent, mantissa = rng.choice(FLOATS)
    made = h5t.IEEE_F64LE.copy()
    made.set_size(16)
    made.set_precision(128)
    made.set_fields(exponent + mantissa, mantissa, exponent, 0, mantissa)
    made.set_ebias(2 ** (exponent - 1) - 1)
    made.set_precision(exponent + mantissa + 1)
    made.set_size((exponent + mantissa) // 8 + 1)
    made.set_order(rng.choice(ORDERS))
    return made


def random_string(rng):
    made = h5t.C_S1.copy()
    padding = rng.choice([h5t.STR_NULLTERM, h5t.STR_NULLPAD, h5t.STR_SPACEPAD])
    # libhdf5 converts anything to nothing in netCDF's char, whose one byte it keeps for the terminator.
    made.set_size(rng.randint(2 if padding == h5t.STR_NULLTERM else 1, 9))
    made.set_strpad(padding)
    return made


def random_enum(rng):
    made = h5t.enum_create(rng.choice([h5t.STD_I8LE, h5t.STD_U16LE, h5t.STD_I32LE, h5t.STD_I64LE]))
    for name, value in zip(rng.sample([b"a", b"b", b"c", b"d"], 4), rng.sample(range(100), 4)):
        made.enum_insert(name, value)
    return made


def compound_of(rng, members):
    made = h5t.create(h5t.COMPOUND, sum(member.get_size() + 2 for _, member in members))
    offset = 0
    for name, member in rng.sample(members, len(members)):
        offset += rng.randint(0, 2)
        made.insert(name, offset, member)
        offset += member.get_size()
    return made


def random_pair(rng, depth=0):
    """A source and a target that hold no floats, so that libhdf5's bytes are the only right ones."""
    kind = rng.choice(["integer", "string", "enum"] + ["array", "compound", "compound"] * (depth < 2))
    if kind == "array":
        shape = tuple(rng.randint(1, 3) for _ in range(rng.randint(1, 2)))
        return [h5t.array_create(base, shape) for base in random_pair(rng, depth + 1)]
    if kind == "compound":
        pairs = [(b"m%d" % i, random_pair(rng, depth + 1)) for i in range(rng.randint(1, 4))]
        return [compound_of(rng, [(name, pair[side]) for name, pair in pairs]) for side in (0, 1)]
    make = {"integer": random_integer, "string": random_string, "enum": random_enum}[kind]
    source, target = make(rng), make(rng)
    if kind == "integer" and source.get_size() == target.get_size():
        # Between the two orders of one size libhdf5 only swaps the bytes, whatever the sign and the precision.
        target.set_order(source.get_order())
    return source, target


def byte_order(datatype):
    return "big" if datatype.get_order() == h5t.ORDER_BE else "little"


def random_element(rng, datatype):
    size, kind = datatype.get_size(), datatype.get_class()
    if kind == h5t.ARRAY:
        base = datatype.get_super()
        return b"".join(random_element(rng, base) for _ in range(size // base.get_size()))
    if kind == h5t.COMPOUND:
        element = bytearray(size)
        for i in range(datatype.get_nmembers()):
            member, offset = datatype.get_member_type(i), datatype.get_member_offset(i)
            element[offset:offset + member.get_size()] = random_element(rng, member)
        return bytes(element)
    if kind == h5t.ENUM:
        return datatype.get_member_value(rng.randrange(4)).to_bytes(size, "little")
    if kind == h5t.STRING:
        text = bytes(rng.choices(b"ab ", k=rng.randint(0, size - (datatype.get_strpad() == h5t.STR_NULLTERM))))
        return text.ljust(size, b" " if datatype.get_strpad() == h5t.STR_SPACEPAD else b"\0")
    precision = datatype.get_precision()
    bits = rng.getrandbits(precision if kind == h5t.FLOAT else rng.randint(1, precision))
    if kind == h5t.INTEGER and rng.random() < 0.4:
        bits ^= 2 ** precision - 1
    return (bits << datatype.get_offset()).to_bytes(size, byte_order(datatype))


def value_of(datatype, element):
    """A Fraction, or a float for what is not finite."""
    precision = datatype.get_precision()
    bits = (int.from_bytes(element, byte_order(datatype)) >> datatype.get_offset()) % 2 ** precision
    negative = bits >> (precision - 1)
    if datatype.get_class() == h5t.INTEGER:
        return Fraction(bits - (negative << precision if datatype.get_sign() == h5t.SGN_2 else 0))
    _, _, exponent_size, _, mantissa_size = datatype.get_fields()
    exponent, mantissa = (bits >> mantissa_size) % 2 ** exponent_size, bits % 2 ** mantissa_size
    sign = -1 if negative else 1
    if exponent == 2 ** exponent_size - 1:
        return sign * float("nan" if mantissa else "inf")
    digits = mantissa + (2 ** mantissa_size if exponent else 0)
    return sign * digits * Fraction(2) ** (max(exponent, 1) - datatype.get_ebias() - mantissa_size)


def exactly_converted(value, datatype):
    """Clipped and cut for an integer; rounded to the nearest, and ties to even, for a float."""
    if datatype.get_class() == h5t.INTEGER:
        signed = datatype.get_sign() == h5t.SGN_2
        highest = 2 ** (datatype.get_precision() - signed) - 1
        return 0 if value != value else int(min(max(value, -highest - 1 if signed else 0), highest))
    if isinstance(value, float) or value == 0:
        return value
    bias, mantissa_size = datatype.get_ebias(), datatype.get_fields()[4]
    exponent = value.numerator.bit_length() - value.denominator.bit_length()
    unit = Fraction(2) ** (max(exponent, 1 - bias) - mantissa_size)
    rounded = round(value / unit) * unit
    return rounded if abs(rounded) < 2 ** (bias + 1) else float("inf" if value > 0 else "-inf")


def libhdf5_is_right_for(value, result, target):
    """Its general path rounds ties upwards, and errs at the ends of a float's range, below 1, and with bit offsets."""
    if isinstance(value, float) or isinstance(result, float):
        return False
    if target.get_class() == h5t.INTEGER:
        return abs(value) >= 1 and target.get_offset() == 0
    is_tie = result != value and exactly_converted(2 * value - result, target) == 2 * value - result
    return not is_tie and abs(value) >= Fraction(2) ** (1 - target.get_ebias())


def without_gaps(datatype, element):
    """libhdf5 leaves anything between the members of a compound."""
    if datatype.get_class() == h5t.ARRAY:
        base = datatype.get_super()
        return [without_gaps(base, element[at:]) for at in range(0, datatype.get_size(), base.get_size())]
    if datatype.get_class() == h5t.COMPOUND:
        members = range(datatype.get_nmembers())
        return [without_gaps(datatype.get_member_type(i), element[datatype.get_member_offset(i):]) for i in members]
    return element[:datatype.get_size()]


def is_same(left, right):
    return left == right or (left != left and right != right)


def elements_of(dataset, datatype):
    array = np.zeros(COUNT, f"V{datatype.get_size()}")
    dataset.id.read(h5s.ALL, h5s.ALL, array, mtype=datatype)
    return [without_gaps(datatype, element.tobytes()) for element in array]


class Conversions(InteropTest):
    def converted(self, rng, pairs, file_format):
        """Yields each pair with the source dataset, its elements, and slab5's conversion of them."""
        given, made = self.directory / f"given{file_format}.h5", self.directory / f"made{file_format}.h5"
        with h5py.File(given, "w") as file:
            for number, (source, target) in enumerate(pairs):
                group = file.create_group(str(number)).id
                target.copy().commit(group, b"target")
                data = b"".join(random_element(rng, source) for _ in range(COUNT))
                dataset = h5d.create(group, b"source", source, h5s.create_simple((COUNT,)))
                dataset.write(h5s.ALL, h5s.ALL, np.frombuffer(data, f"V{source.get_size()}"), mtype=source)
        run(helper("convert_datasets"), given, made, file_format)
        slab5("check", made)
        self.assertEqual(slab5("dump", "-H", given).split(), NEW.tool("h5dump", "-H", given).split())
        with h5py.File(given) as theirs, h5py.File(made) as ours:
            for number, (source, target) in enumerate(pairs):
                original, group = theirs[f"{number}/source"], ours[str(number)]
                self.assertEqual([group[name].id.get_type() for name in ("kept", "read")], [source, target])
                elements, result = elements_of(original, source), elements_of(group["read"], target)
                self.assertEqual(elements_of(group["kept"], source), elements)
                self.assertEqual(elements_of(group["written"], target), result)
                yield source, target, original, elements, result

    def test_integers_strings_enums_arrays_and_compounds_equal_libhdf5s(self):
        for file_format in (0, 1):
            rng = random.Random(file_format)
            pairs = [random_pair(rng) for _ in range(60)]
            for number, (_, target, dataset, _, ours) in enumerate(self.converted(rng, pairs, file_format)):
                self.assertEqual(ours, elements_of(dataset, target), f"format {file_format}, pair {number}")

    def test_floats_follow_exact_arithmetic_and_libhdf5(self):
        rng = random.Random(2)
        makers = [(random_float, random_float), (random_float, random_integer), (random_integer, random_float)]
        pairs = [(source(rng), target(rng)) for source, target in makers for _ in range(60)]
        compared = 0
        for source, target, dataset, elements, results in self.converted(rng, pairs, 1):
            expected = [exactly_converted(value_of(source, element), target) for element in elements]
            for element, ours, value in zip(elements, results, expected):
                self.assertTrue(is_same(value_of(target, ours), value), f"{element.hex()} became {ours.hex()}")
            # libhdf5 2.2.0 overruns its stack on some wider numbers.
            if max(source.get_size(), target.get_size()) > 8:
                continue
            for element, theirs, value in zip(elements, elements_of(dataset, target), expected):
                if libhdf5_is_right_for(value_of(source, element), value, target):
                    self.assertEqual(value_of(target, theirs), value, f"libhdf5 made {theirs.hex()} of {element.hex()}")
                    compared += 1
        self.assertGreater(compared, 1500)

    def test_variable_lengths(self):
        given, made = self.directory / "given.h5", self.directory / "made.h5"
        row = np.dtype([("name", h5py.string_dtype()), ("counts", h5py.vlen_dtype(">i2"))])
        wider = np.dtype([("counts", h5py.vlen_dtype("f8")), ("name", "S9")])
        with h5py.File(given, "w") as file:
            rows = [("x" * (i % 7), np.arange(i % 5, dtype=">i2")) for i in range(3000)]
            file["rows/source"], file["rows/target"] = np.array(rows, row), wider
            file["texts/source"], file["texts/target"] = np.array([b"", b"y" * 300000]), h5py.string_dtype()
        run(helper("convert_datasets"), given, made, 1)
        slab5("check", made)
        for library in BOTH:
            library.python("""
                with h5py.File(sys.argv[1], "r+") as file:
                    for name in ("read", "written"):
                        for i, row in enumerate(file["rows"][name][:]):
                            assert row["name"] == b"x" * (i % 7) and list(row["counts"]) == list(range(i % 5)), row
                        texts = file["texts"][name]
                        assert list(texts) == [b"", b"y" * 300000]
                        texts[:] = ["another", "one"]
                        texts[:] = ["", "y" * 300000]
                """, made)


class Identifier(ctypes.c_int64):
    """A hid_t that ctypes passes on as it is."""


class References(InteropTest):
    def test_libhdf5_follows_each_format(self):
        library = ctypes.CDLL(str(NEW.prefix / "lib" / "libhdf5.so"))
        for name in "H5Fopen H5Dopen2 H5Ropen_object H5Ropen_region H5Ropen_attr H5Sget_select_npoints".split():
            getattr(library, name).restype = Identifier
        default = Identifier(0)
        for file_format, offset_size in ((0, 8), (1, 8), (1, 4), (3, 8)):
            path = self.directory / f"references{file_format}{offset_size}.h5"
            creation = h5py.h5p.create(h5py.h5p.FILE_CREATE)
            creation.set_sizes(offset_size, 8)
            access = h5py.h5p.create(h5py.h5p.FILE_ACCESS)
            access.set_libver_bounds(h5py.h5f.LIBVER_EARLIEST, h5py.h5f.LIBVER_LATEST)
            h5py.h5f.create(bytes(path), fcpl=creation, fapl=access).close()
            run(helper("write_references"), path, file_format)
            slab5("check", path)
            with h5py.File(path) as file:
                self.assertEqual([file[it].name for it in file["sequences"][0]], ["/data", "/"])
            if offset_size < 8:
                continue  # Outside sequences, h5py cannot read even its own references there.
            for reader in BOTH[:1 if file_format == 3 else 2]:
                reader.python("""
                    with h5py.File(sys.argv[1]) as file:
                        assert [file[it].name if it else None for it in file["objects"]] == ["/data", None, "/"]
                        null, *regions = file["regions"]
                        values = [list(file[it][it].flat) for it in regions[:3]]
                        assert not null and values == [[10, 12, 13, 15], [15, 10], list(range(10, 16))], values
                    """, path)

            file = library.H5Fopen(bytes(path), 0, default)
            references = (ctypes.c_char * 64 * 7)()
            revised = Identifier.in_dll(library, "H5T_STD_REF_g")
            dataset = library.H5Dopen2(file, b"revised", default)
            self.assertEqual(library.H5Dread(dataset, revised, default, default, default, references), 0)
            regions = [library.H5Ropen_region(reference, default, default) for reference in references[1:5]]
            self.assertEqual([library.H5Sget_select_npoints(region).value for region in regions], [4, 2, 6, 0])
            self.assertGreater(library.H5Ropen_object(references[5], default, default).value, 0)
            self.assertGreater(library.H5Ropen_attr(references[6], default, default).value, 0)
