"""Lets Triton's `autotune` time only the configurations that wavecast predicts to be fastest.

Run as a script, it prints those. It needs Triton, and no GPU.
"""

from dataclasses import dataclass
from typing import Any

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, make_backend
from triton.runtime.jit import create_function_from_signature

import wavecast

DEVICE = wavecast.Device("mi210")
TARGET = GPUTarget("hip", DEVICE.arch, 64)
CONFIGS = [
    triton.Config({"BLOCK": block}, num_warps=warps) for block in (8, 32, 64) for warps in (1, 4)
]


@triton.jit  # type: ignore[untyped-decorator]
def transpose(source: tl.tensor, result: tl.tensor, n: tl.tensor, BLOCK: tl.constexpr) -> None:
    rows = (tl.program_id(1) * BLOCK + tl.arange(0, BLOCK))[:, None]
    columns = (tl.program_id(0) * BLOCK + tl.arange(0, BLOCK))[None, :]
    inside = (rows < n) & (columns < n)
    tl.store(result + columns * n + rows, tl.load(source + rows * n + columns, inside), inside)


@dataclass
class Matrix:
    """What Triton asks of a tensor, for a machine that has none."""

    side: int
    dtype: Any = tl.float32

    def data_ptr(self) -> int:
        return 0

    def ptr_range(self) -> int:
        return self.side**2 * int(self.dtype.itemsize)


def compiled(kernel: Any, call: dict[str, Any]) -> Any:
    """The code that a call would run.

    Triton compiles what it knows of a call into the kernel: which numbers are 1 or multiples of 16,
    and which tensors are small enough for 32-bit offsets. So its own binder reads the call.
    """
    backend = make_backend(TARGET)
    bind = create_function_from_signature(kernel.signature, kernel.params, backend)
    options, signature, constants, known = kernel._pack_args(backend, call, *bind(**call))
    source = ASTSource(kernel, signature, constants, known)
    return triton.compile(source, target=TARGET, options=vars(options))


def workload(kernel: Any, call: dict[str, Any], programs: tuple[int, ...]) -> wavecast.Workload:
    code = compiled(kernel, call)
    passed = [call.get(name) for name, kind in code.src.signature.items() if kind != "constexpr"]
    workgroup = code.metadata.num_warps * TARGET.warp_size
    return wavecast.Workload(
        wavecast.Code(code.asm["amdgcn"], f"{code.name}.s"),
        device=DEVICE,
        grid=(programs[0] * workgroup, *programs[1:]),
        workgroup=workgroup,
        lds=code.metadata.shared,
        args=[value if isinstance(value, int | float) else None for value in passed],
    )


def fastest(configs: list[Any], positional: dict[str, Any], **keywords: Any) -> list[Any]:
    # Among the keywords are the launch's own.
    call = positional | {key: keywords[key] for key in keywords.keys() - {"grid", "warmup"}}
    call = {"source": Matrix(call["n"]), "result": Matrix(call["n"])} | call

    def of_config(config: Any) -> wavecast.Workload:
        tiles = triton.cdiv(call["n"], config.kwargs["BLOCK"])
        return workload(transpose, call | config.all_kwargs(), (tiles, tiles))

    return wavecast.prune(configs, 2, of_config)


tuned_transpose = triton.autotune(CONFIGS, ["n"], {"early_config_prune": fastest})(transpose)

if __name__ == "__main__":
    print(*fastest(CONFIGS, {"n": 8000}), sep="\n")
