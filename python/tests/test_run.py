import re
import subprocess
import sys
from pathlib import Path

import pytest

import wavecast

# Prints some of what ROCm 7's headers make of the stand-in's answers.
LATEST = r"""
#include <stdio.h>
#include <hip/hip_runtime_api.h>
int main() {
  hipDeviceProp_t p;
  hipPointerAttribute_t about;
  void* data;
  int dies;
  if (hipGetDeviceProperties(&p, 0) || hipMalloc(&data, 8)) return 1;
  if (hipDeviceGetAttribute(&dies, hipDeviceAttributeNumberOfXccs, 0)) return 1;
  if (!hipSetDevice(1) || hipPointerGetAttributes(&about, data)) return 1;
  printf("%s %d %zu %d %d %d %d %s\n", p.gcnArchName, p.multiProcessorCount, p.totalGlobalMem >> 30,
         p.maxThreadsPerMultiProcessor, p.l2CacheSize >> 20, dies,
         about.type == hipMemoryTypeDevice, hipGetErrorName(hipGetLastError()));
}
"""


def test_a_program_without_hip_has_its_status_and_a_warning():
    with pytest.warns(wavecast.Caveat, match="made no HIP call"):
        profile = wavecast.run(["sh", "-c", "exit 3"], device="mi210")
    assert (profile.status, profile.rows, profile.errors) == (3, [], [])
    with pytest.raises(wavecast.FileError, match="PATH"):
        wavecast.run("no-such-program", device="mi210")


def test_an_interrupt_ends_the_program_and_is_raised():
    program = ["sh", "-c", "kill -INT $PPID; exec sleep 600"]
    script = f"import wavecast; wavecast.run({program}, device='mi210')"
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert b"KeyboardInterrupt" in ended.stderr


@pytest.mark.needs_tools
def test_a_program_is_profiled_and_recorded_as_by_the_command(root, command, capfd):
    source = root / "tests/fixtures/apps/saxpy.hip"
    subprocess.run(["hipcc", "--offload-arch=gfx90a", source, "-o", "saxpy"], check=True)
    profile = wavecast.run(Path("saxpy").resolve(), device="mi210", record="record")
    assert capfd.readouterr().out.endswith("ok saxpy\n")
    assert (profile.status, len(profile.to_pandas())) == (0, 201)
    assert "saxpy" in profile.page().text
    total = profile.summary["predicted_ns"]
    assert wavecast.predict("record").predicted_ns == pytest.approx(total)
    ran = command("run", "--device", "mi210", Path("saxpy").resolve())
    assert repr(profile) == ran.stderr.rstrip()
    with pytest.raises(wavecast.InvalidInput, match="cannot run HIP"):
        wavecast.run("./saxpy", device="gtx260")


@pytest.mark.needs_tools
def test_the_layouts_are_those_of_the_latest_headers(capfd):
    import triton

    headers = Path(triton.__file__).parent / "backends/amd/include"
    Path("latest.c").write_text(LATEST)
    # The program is linked against a library that is then gone, as where there is no ROCm.
    names = {*re.findall(r"\b(hip\w+)\(", LATEST), "hipGetDevicePropertiesR0600"}
    Path("names.c").write_text("".join(f"void {name}(void) {{}}" for name in names))
    for flags in [
        "-shared -fPIC names.c -o libamdhip64.so.7",
        "-D__HIP_PLATFORM_AMD__ -w latest.c -L. -l:libamdhip64.so.7 -o latest",
    ]:
        subprocess.run(["cc", "-I", headers, *flags.split()], check=True)
    Path("libamdhip64.so.7").unlink()
    assert wavecast.run("./latest", device="mi300x").status == 0
    printed = "gfx942:sramecc+:xnack- 304 192 2048 4 8 1 hipErrorInvalidDevice\n"
    assert capfd.readouterr().out == printed
