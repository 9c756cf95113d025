"""Each study gives what its command does."""

import doctest
import html
import json
import pickle
from xml.etree import ElementTree

import pytest

import wavecast

pytestmark = pytest.mark.filterwarnings("ignore::wavecast.Caveat")


def fields(result):
    return json.loads(result.to_json())


@pytest.mark.parametrize("module", [wavecast, wavecast._workload])
def test_the_examples_in_docstrings_hold(module):
    failed, tried = doctest.testmod(module)
    assert tried and not failed


def test_predict(command, command_json):
    forecast = wavecast.predict(
        "copy", device="mi210", params={"n": 2**22}, set={"cus": "0.5x"}, launch="cold", advice=True
    )
    words = ["predict", "copy", "--device=mi210", "--param=n=4194304", "--set=cus=0.5x"]
    words += ["--launch=cold"]
    assert fields(forecast) == command_json(*words)
    assert repr(forecast) == command(*words).stdout.rstrip()
    assert forecast.to_csv() == command(*words, "--csv").stdout
    for name in ["predicted_ns", "low_ns", "high_ns", "bound", "unvalidated"]:
        assert getattr(forecast, name) == forecast.rows[0][name]


def test_the_simulator():
    row = wavecast.predict("copy", device="mi100", params={"n": 4096}, engine="sim", exact=True)
    assert row.rows[0]["simulation"]["extrapolated"] is False


def test_a_run_is_summed(root):
    forecast = wavecast.predict(root / "tests/fixtures/invented-profile.csv", device="mi210")
    assert len(forecast.rows) > 1
    assert forecast.predicted_ns == pytest.approx(forecast.to_pandas().predicted_ns.sum())


@pytest.mark.parametrize("strides", [range(2, 9, 2), "2..8+2", [2, 4, 6, 8]])
def test_sweep(strides, command_json):
    sweep = wavecast.sweep("copy", {"stride": strides}, where="stride != 4", device="mi210")
    words = ["sweep", "copy", "--vary=stride=2..8+2", "--where=stride != 4", "--device=mi210"]
    assert fields(sweep) == command_json(*words)
    assert list(sweep.to_pandas()["params.stride"]) == [2, 6, 8]


def test_a_plot_shows_and_is_saved(tmp_path):
    plot = wavecast.sweep("copy", {"stride": [1, 2, 4]}, device="mi210").plot()
    assert ElementTree.fromstring(plot._repr_svg_()).tag.endswith("svg")
    plot.save("plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_a_point_that_cannot_launch_is_a_row_of_gaps():
    frame = wavecast.sweep("copy", {"cu.max_workgroup": [64, 1024]}, device="mi210").to_pandas()
    assert list(frame["counters.SQ_WAVES"].isna()) == [True, False]
    assert "counters" not in frame


def test_what_if(root, command_json):
    profile = root / "tests/fixtures/invented-profile.csv"
    answer = wavecast.what_if(
        profile, device="mi210", to="mi250x", set={"clock_mhz": 1500}, lds=512
    )
    words = ["--device=mi210", "--to=mi250x", "--set=clock_mhz=1500", "--lds=512"]
    assert fields(answer) == command_json("what-if", profile, *words)


def test_a_mix_on_several_devices(root, command_json, tmp_path):
    mix = root / "examples/mix.toml"
    sweep = wavecast.sweep(mix, {"device": ["mi210", "mi355x"]}, cost="energy_j")
    words = ["--vary=device=mi210,mi355x", "--cost=energy_j", "--report=a.html"]
    assert fields(sweep) == command_json("sweep", mix, *words)
    sweep.page().save("b.html")
    assert (tmp_path / "b.html").read_text() == (tmp_path / "a.html").read_text()
    speedups = wavecast.sweep("copy", {"device": "mi210,mi300x"}).to_pandas()["speedup"]
    assert speedups[0] == 1 < speedups[1]


def test_validate(command_json, tmp_path):
    validation = wavecast.validate("radixsort-gtx260")
    assert fields(validation) == command_json("validate", "radixsort-gtx260", "--report=a.html")
    validation.page().save("b.html")
    page = (tmp_path / "a.html").read_text()
    assert (tmp_path / "b.html").read_text() == page
    assert html.escape(page) in validation.page()._repr_html_()


def test_compare(command_json):
    contrast = wavecast.compare(
        "copy", "copy", after={"stride": 4}, params={"n": 2**20}, device="mi100"
    )
    words = ["copy", "copy", "--after=stride=4", "--param=n=1048576", "--device=mi100"]
    assert fields(contrast) == command_json("compare", *words)


def test_calibrate_recovers_a_slower_card(tmp_path):
    slow = wavecast.Workload("copy", device="mi210", set={"launch.warm_ns": 9000})
    sizes = [2**bits for bits in range(10, 22, 2)]
    rows = [f"copy,mi210,{n},{slow.predict({'n': n}).predicted_ns}" for n in sizes]
    (tmp_path / "times.csv").write_text("\n".join(["kernel,device,n,time_ns", *rows]))
    card = wavecast.calibrate("times.csv", fit=["launch.warm_ns"], quick=True, name="mine").device
    assert card.parameters["launch.warm_ns"] == pytest.approx(9000, rel=0.05)
    card.save("mine.toml")
    assert wavecast.Device(tmp_path / "mine.toml").parameters == card.parameters
    assert wavecast.predict("copy", device=card).rows[0]["device"] == "mine"


def test_devices(command, command_json):
    names = [row["device"] for row in command_json("devices")["rows"]]
    assert [device.name for device in wavecast.devices()] == names
    card = wavecast.Device("mi210")
    assert str(card) == command("devices", "mi210").stdout
    assert (card.changed({"cus": "0.5x"}).parameters["cus"], card.parameters["cus"]) == (52, 104)


def test_a_warning_points_at_the_caller():
    with pytest.warns(wavecast.Caveat, match="mi200 means mi210") as caught:
        forecast = wavecast.predict("copy", device="mi200")
    assert (caught[0].filename, [str(caught[0].message)]) == (__file__, forecast.warnings)


@pytest.mark.parametrize(
    ("kind", "input", "options", "flags"),
    [
        (wavecast.FileError, "absent.csv", {}, []),
        (wavecast.FileError, "bad.toml", {}, []),
        (wavecast.Error, "copy", {"params": {"m": 1}}, ["--param=m=1"]),
        (wavecast.InvalidInput, "copy", {"set": {"cus": -1}}, ["--set=cus=-1"]),
    ],
)
def test_exceptions_have_the_commands_messages(kind, input, options, flags, command, tmp_path):
    (tmp_path / "bad.toml").write_text("format = 1\nname = ")
    with pytest.raises(kind) as caught:
        wavecast.predict(input, device="mi210", **options)
    refused = command("predict", input, "--device=mi210", *flags)
    assert (refused.returncode, refused.stderr) == (2, f"error: {caught.value}\n")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    if input == "bad.toml":
        assert (caught.value.file, caught.value.line) == ("bad.toml", 2)


@pytest.mark.parametrize(
    "options",
    [{"devise": "mi210"}, {"params": {"n": None}}, {"params": 1}, {"params": {"n": b"1"}}],
)
def test_a_mistaken_keyword_is_a_type_error(options):
    with pytest.raises(TypeError):
        wavecast.predict("copy", **options)


def test_an_endless_range_is_refused():
    with pytest.raises(wavecast.InvalidInput, match="100000"):
        wavecast.sweep("copy", {"n": range(1, 10**15)}, device="mi210")
