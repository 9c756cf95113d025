"""NumPy's arrays and scalars as a compiled kernel's arguments."""

import numpy
import pytest

import wavecast

COUNT = 2**12


@pytest.fixture
def lookup(root):
    def predict(indexes):
        launch = {"kernel": "lookup<int>", "grid": COUNT, "workgroup": 256, "args": [indexes]}
        return wavecast.predict(root / "examples/hip/spmv.s", device="mi210", **launch)

    return predict


def test_an_array_is_taken_as_its_file_is(lookup):
    in_order = numpy.arange(COUNT, dtype=numpy.int32)
    numpy.save("indexes.npy", 64 * in_order)
    far, near = lookup(64 * in_order), lookup(in_order)
    assert far.rows == lookup("indexes.npy").rows
    requests = [one.rows[0]["counters"]["TCP_TCC_READ_REQ_sum"] for one in (near, far)]
    assert requests == [2 * COUNT / 16, COUNT + COUNT / 16]


def test_a_view_gives_its_own_elements(lookup):
    every_other = numpy.arange(2 * COUNT, dtype=numpy.int32)[::2]
    assert lookup(every_other).rows == lookup(every_other.copy()).rows


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (numpy.arange(COUNT, dtype=numpy.int64), r"points at int32, and args\[0\].npy holds int64"),
        (numpy.arange(10, dtype=numpy.int32), "which has 10 elements"),
        (numpy.arange(COUNT, dtype=">i4"), "big-endian"),
    ],
)
def test_a_wrong_array_is_refused(lookup, array, cause):
    with pytest.raises(wavecast.Error, match=cause):
        lookup(array)


def test_assembly_needs_no_file_and_numpy_scalars_are_numbers(root):
    file = root / "examples/hip/transpose.s"
    launch = {"device": "mi210", "kernel": "transpose_naive", "workgroup": (32, 8)}
    plain = wavecast.predict(file, grid="512,512", args={2: 512}, **launch)
    code, side = wavecast.Code(file.read_text(), "k.s"), numpy.int32(512)
    typed = wavecast.predict(code, grid=numpy.array([512, 512]), args=[None, None, side], **launch)
    assert typed.rows == plain.rows


@pytest.mark.needs_tools
def test_a_tuple_is_a_struct():
    source = """
        struct Walk { char tag; const int* indexes; long step; };
        __attribute__((global)) void walk(Walk walk, float* out) {
          out[walk.indexes[__builtin_amdgcn_workitem_id_x()] * walk.step] = walk.tag;
        }"""
    walk = (numpy.int8(1), numpy.arange(64, dtype=numpy.int32), numpy.int64(32))
    launch = {"grid": 64, "workgroup": 64, "compiler": "clang-19", "args": [walk]}
    forecast = wavecast.predict(wavecast.Code(source), device="mi210", **launch)
    assert forecast.rows[0]["counters"]["TCP_TCC_WRITE_REQ_sum"] == 64
