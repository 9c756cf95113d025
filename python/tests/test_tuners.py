"""Pruning, and the real Kernel Tuner and Triton."""

import json
import runpy
import sys
from types import SimpleNamespace

import kernel_tuner
import numpy
import pytest
from kernel_tuner.accuracy import Tunable

import wavecast
from wavecast.kernel_tuner import tune_kernel

pytestmark = pytest.mark.filterwarnings("ignore::wavecast.Caveat")

SCALE = """
template <typename T>
__global__ void scale(T* data, const int* places, int n) {
  int at = blockIdx.x * block_size_x + threadIdx.x;
  __shared__ T unused[room];
  unused[threadIdx.x % room] = at;
  if (at < n) data[places[at] * stride] *= unused[n % room];
}
"""


def test_a_configuration_may_mix_parameters_and_device_keys():
    copy = wavecast.Workload("copy", device="mi210")
    for stride, key, value in [(2, "clock_mhz", 800), (2, "l2.channels", 8), (3, "clock_mhz", 800)]:
        alone = wavecast.predict(
            "copy", device="mi210", params={"stride": stride}, set={key: value}
        )
        assert copy.predict({"stride": stride, key: value}).rows == alone.rows


def test_prune_leaves_out_what_cannot_launch():
    copy = wavecast.Workload("copy", device="mi210")
    slow, fast, unfit = {"stride": 8}, {"stride": 1}, {"cu.max_workgroup": 64}
    assert copy.prune(iter([slow, unfit, fast]), 5) == [fast, slow]
    assert copy.prune([], 5) == copy.prune([fast], 0) == []
    with pytest.raises(wavecast.CannotLaunch, match="1 to 64 work-items"):
        copy.prune([unfit], 5)
    with pytest.raises(wavecast.InvalidInput, match="`strid` is neither"):
        copy.prune([fast, {"strid": 1}], 5)


def test_prune_takes_configurations_of_any_kind():
    cards = ["mi100", "mi300x", "mi210"]
    fastest = wavecast.prune(cards, 2, lambda card: wavecast.Workload("copy", device=card))
    assert fastest == ["mi300x", "mi210"]


def test_what_needs_a_run_is_refused():
    with pytest.raises(wavecast.InvalidInput, match="`answer`"):
        tune_kernel("k", "", 1, [], {}, device="mi210", answer=[None])


@pytest.mark.needs_tools
def test_kernel_tuner_searches_the_convolution(root, data, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["", str(data / "tuning/convolution.hip")])
    search = runpy.run_path(str(root / "examples/python/tune_convolution.py"))
    best = search["environment"]["best_config"]
    cache = kernel_tuner.util.read_cache("convolution.json", open_cache=False)
    predicted = {key: entry["time"] for key, entry in cache["cache"].items() if "time" in entry}
    assert best["time"] == min(predicted.values())
    # The search takes another path in each run, so its winner is checked wherever it ends.
    macros = {name: best[name] for name in cache["tune_params_keys"]}
    direct = wavecast.predict(
        data / "tuning/convolution.hip",
        device="mi250x",
        compiler="clang-19",
        defines=macros,
        grid=[4096 // best[f"tile_size_{axis}"] for axis in "xy"],
        workgroup=[best[f"block_size_{axis}"] for axis in "xy"],
    )
    assert best["time"] == pytest.approx(direct.predicted_ns / 1e6)


@pytest.mark.needs_tools
def test_a_cache_is_resumed_replayed_and_kept_from_other_devices(tmp_path):
    count = 2**12
    arrays = [numpy.zeros(1, numpy.float32), numpy.arange(count, dtype=numpy.int32)]
    space = {"block_size_x": [256], "stride": [16, 1], "room": [1, 2**15]}
    problem = ("scale<float>", SCALE, count, [*arrays, numpy.int32(count)], space)
    first = {"strategy": "random_sample", "strategy_options": {"max_fevals": 3}}
    how = {"device": "mi210", "cache": tmp_path / "cache.json", "compiler": "hipcc"}
    tune_kernel(*problem, **how, **first)
    assert len(json.loads(how["cache"].read_text())["cache"]) == 3
    results, environment = tune_kernel(
        *problem, **how, metrics={"us": lambda one: one["time"] * 1e3}
    )
    assert ["__error__" in one for one in results] == [one["room"] > 1 for one in results]
    best = environment["best_config"]
    # Had the indexes been assumed, the stride would not matter.
    assert (best["stride"], best["us"]) == (1, best["time"] * 1e3)
    assert best["time_high"] < 1.9 * best["time"]
    _, replayed = kernel_tuner.tune_kernel(*problem, cache=how["cache"], simulation_mode=True)
    assert replayed["best_config"]["time"] == best["time"]
    with pytest.raises(ValueError, match="different device"):
        tune_kernel(*problem, **how | {"device": wavecast.Device("mi210").changed({"cus": 8})})


@pytest.mark.needs_tools
@pytest.mark.filterwarnings("ignore:None of the tunable parameters")
def test_a_search_in_which_nothing_runs_is_an_error_and_can_be_mended():
    def search(body, **more):
        source = f"__attribute__((global)) void k(int* all) {{ {body}; }}"
        how = {"device": "mi210", "compiler": "clang-19", "cache": "cache", **more}
        return tune_kernel("k", source, 64, [numpy.zeros(4, "i4")], {"at": [1, 2]}, **how)[0]

    with pytest.raises(wavecast.DoesNotCompile, match="undeclared identifier 'al'"):
        search("al[at] = 0")
    with pytest.raises(wavecast.CannotLaunch, match="bytes of LDS"):
        search("all[at] = 0", smem_args={"size": 100_000})
    assert ["time" in one for one in search("all[at] = 0", strategy="brute_force")] == [True, True]


@pytest.mark.needs_tools
def test_a_variant_that_leaves_its_array_is_left_out_alone():
    source = """
        template <typename T>
        __attribute__((global)) void k(const int* places, T* all, _Float16 x) {
          all[places[__builtin_amdgcn_workitem_id_x()]] = x;
        }
        template __attribute__((global)) void k(const int*, double*, _Float16);"""
    arguments = [numpy.arange(64, dtype="i4"), numpy.zeros(64, "f4"), numpy.float16(2)]
    how = {"device": "mi210", "compiler": "clang-19"}
    results, _ = tune_kernel("k<float>", source, 1, arguments, {"block_size_x": [64, 128]}, **how)
    assert ["time" in one for one in results] == [True, False]


@pytest.mark.needs_tools
def test_tunable_arguments_follow_the_configuration():
    source = """
        __attribute__((global)) void k(const int* places, int* all, int n) {
          for (int at = 0; at < n; at++)
            all[places[64 * at + __builtin_amdgcn_workitem_id_x()]] = 0;
        }"""
    places = {"near": numpy.arange(4096, dtype="i4"), "far": 64 * numpy.arange(4096, dtype="i4")}
    counts = {0: numpy.int32(8), 1: numpy.int32(64)}
    every = numpy.zeros(64 * 4096, "i4")
    arguments = [Tunable("layout", places), every, Tunable("long_run * 1", counts)]
    space = {"block_size_x": [64], "layout": list(places), "long_run": list(counts)}
    how = {"device": "mi210", "compiler": "clang-19"}
    results, _ = tune_kernel("k", source, 64, arguments, space, **how)
    assert len({one["time"] for one in results}) == 4
    for one in results:
        args = [places[one["layout"]], every, counts[one["long_run"]]]
        alone = wavecast.predict(wavecast.Code(source), grid=64, workgroup=64, args=args, **how)
        assert one["time"] == pytest.approx(alone.predicted_ns / 1e6)


@pytest.fixture
def example(root, tmp_path, monkeypatch):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("TRITON_DEFAULT_FP_FUSION", "1")
    return SimpleNamespace(**runpy.run_path(str(root / "examples/python/triton_prune.py")))


@pytest.mark.needs_tools
def test_triton_prunes_its_configurations(example):
    tuner = example.tuned_transpose
    tuner.nargs = {"n": 2000}
    kept = tuner.prune_configs({})
    assert len(kept) == 2
    assert all(config.kwargs["BLOCK"] >= 32 for config in kept)
    tuner.nargs = {"source": example.Matrix(2000), "result": example.Matrix(2000)}
    assert tuner.prune_configs({"n": 2000, "grid": (1,), "warmup": False}) == kept


@pytest.mark.needs_tools
@pytest.mark.parametrize("n", [1, 1000, 32768])
def test_the_code_that_is_ranked_is_the_code_that_triton_runs(example, monkeypatch, tmp_path, n):
    import triton

    card = SimpleNamespace(
        get_current_target=lambda: example.TARGET,
        get_current_device=lambda: 0,
        get_current_stream=lambda _: 0,
    )
    monkeypatch.setattr(triton.runtime.driver, "_active", card)
    config = triton.Config({"BLOCK": 32, "waves_per_eu": 2}, num_warps=2)
    call = {"source": example.Matrix(n), "result": example.Matrix(n), "n": n} | config.all_kwargs()
    run = example.transpose.run(grid=(1,), warmup=True, **call)
    assert example.compiled(example.transpose, call).asm["amdgcn"] == run.asm["amdgcn"]
    assert ("buffer_load" in run.asm["amdgcn"]) == (n < 32768)
    assert example.fastest([config], {"n": n}) == [config]

    # The same code in Triton's cache brings its own launch.
    (cached,) = tmp_path.glob("*/transpose.amdgcn")
    ranked = example.workload(example.transpose, call, (4, 4)).predict()
    args = {2: n} if n > 1 else {}
    from_cache = wavecast.predict(cached, device="mi210", grid=(512, 4), args=args)
    assert from_cache.predicted_ns == ranked.predicted_ns
    with pytest.raises(wavecast.InvalidInput, match="for 128"):
        wavecast.predict(cached, device="mi210", grid=(512, 4), workgroup=64, args=args)
