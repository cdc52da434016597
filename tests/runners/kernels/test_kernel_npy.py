"""Inputs and references from .npy files."""

import struct

import pytest

PRINTS = """
#include <gridci.h>
GC_TEST(t, GC_PARAM(const char *, name, NAMES))
{
    char path[99], text[999];
    sprintf(path, "../data/%s.npy", name);
    gc_buffer *x = gc_load(name[0] == 'V' ? gc_bf16 : gc_f32, path);
    int length = 0;
    for (size_t i = 0; i < x->rank; i++)
        length += sprintf(text + length, "%zux", x->shape[i]);
    for (size_t i = 0; i < x->count; i++)
        length += sprintf(text + length, " %g", x->values[i]);
    gc_skip("%s", text);
}
"""


def npy(kind, shape, data, fortran=False, version=1):
    header = f"{{'descr': {kind!r}, 'fortran_order': {fortran}, 'shape': {shape}, }}   \n".encode()
    length = struct.pack("<H" if version == 1 else "<I", len(header))
    return b"\x93NUMPY" + bytes([version, 0]) + length + header + data


SIX = struct.pack("<6f", *range(6))
FILES = {
    "plain": (npy("<f4", (2, 3), SIX), "2x3x 0 1 2 3 4 5"),
    "fortran": (npy("<f4", (2, 3), SIX, fortran=True), "2x3x 0 2 4 1 3 5"),
    "big_endian": (npy(">i2", (2,), struct.pack(">2h", -2, 300)), "2x -2 300"),
    "version_3": (npy("<f8", (1,), struct.pack("<d", 0.25), version=3), "1x 0.25"),
    "scalar": (npy("<f2", (), struct.pack("<e", 1.5)), "1x 1.5"),
    "empty": (npy("<f4", (0, 3), b""), "0x3x"),
    "bools": (npy("|b1", (2,), b"\1\0"), "2x 1 0"),
    "python_2": (npy("<f4", "(6L,)", SIX), "6x 0 1 2 3 4 5"),
    "V2": (npy("<V2", (1,), b"\x40\x40"), "1x 3"),
    "short": (npy("<f4", (7,), SIX), "it has 24 bytes for its 7 values of f32"),
    "complex": (npy("<c8", (3,), SIX), "its elements are '<c8', and not floats"),
    "pickled": (npy("|O", (3,), SIX), "its elements are '|O'"),
    "vast": (npy("<f4", (2**40, 2**40), SIX), "its shape is too large"),
    "deep": (npy("<f4", (1,) * 9, SIX[:4]), "it has more than 8 dimensions"),
    "cut": (npy("<f4", (6,), SIX)[:20], "it ends within its header"),
    "future": (npy("<f4", (6,), SIX, version=4), "its format is version 4"),
    "archive": (b"PK\3\4" + bytes(20), "it is not a .npy file, but an archive"),
    "lfs_pointer": (b"version 1\noid sha256:00\n", "it is not a .npy file"),
}


def test_each_file_is_read_or_refused_with_its_name(project, kernels):
    for name, (content, _) in FILES.items():
        project.write(f"data/{name}.npy", content)
    names = ", ".join(f'"{name}"' for name in [*FILES, "absent"])
    project.write("tests/print_test.c", PRINTS.replace("NAMES", names))
    run = kernels("tests/print_test.c", status=1)
    for name, (_, expected) in FILES.items():
        message = run.message(f"t[name={name}]")
        assert (
            message == expected if expected[0].isdigit() else f"{name}.npy: {expected}" in message
        )
    assert run.outcomes("t[name=absent]")[-1] == "failed"


@pytest.mark.parametrize("last, status", [(2**62 + 1, 0), (2**62 + 2, 1)])
def test_wide_integers_are_compared_exactly(project, kernels, last, status):
    project.write("x.npy", npy("<i8", (2,), struct.pack("<2q", 5, 2**62 + 1)))
    project.write("y.npy", npy("<i8", (2,), struct.pack("<2q", 5, last)))
    project.write(
        "wide_test.c",
        """
        #include <gridci.h>
        GC_TEST(t, GC_KERNEL(copy_bytes, "basic.cu"))
        {
            gc_buffer *y = gc_output(gc_i64, 2);
            gc_launch(copy_bytes, gc_grid(1), gc_block(1), gc_load(gc_i64, "x.npy"), y, 16);
            gc_check(y, .against = gc_load(gc_i64, "y.npy"));
        }
        """,
    )
    run = kernels("wide_test.c", status=status)
    assert not status or "y[1] is 4611686018427387905 and not 4611686018427387906" in run.message(
        "t"
    )
