"""Lets Triton's `autotune` time only the configurations that wavecast predicts to be fastest.

Run as a script, it prints those. It needs Triton, and no GPU.
"""

from typing import Any

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

import wavecast

DEVICE = wavecast.Device("mi210")
WAVE = 64
CONFIGS = [
    triton.Config({"BLOCK": block}, num_warps=warps) for block in (8, 32, 64) for warps in (1, 4)
]


@triton.jit  # type: ignore[untyped-decorator]
def transpose(source: tl.tensor, result: tl.tensor, n: tl.tensor, BLOCK: tl.constexpr) -> None:
    rows = (tl.program_id(1) * BLOCK + tl.arange(0, BLOCK))[:, None]
    columns = (tl.program_id(0) * BLOCK + tl.arange(0, BLOCK))[None, :]
    inside = (rows < n) & (columns < n)
    tl.store(result + columns * n + rows, tl.load(source + rows * n + columns, inside), inside)


def fastest(configs: list[Any], arguments: dict[str, Any], **_: Any) -> list[Any]:
    n = arguments["n"]

    def workload(config: Any) -> wavecast.Workload:
        signature = {"source": "*fp32", "result": "*fp32", "n": "i32", "BLOCK": "constexpr"}
        # Triton compiles what it knows of a launch into the kernel: what is a multiple of 16.
        known = [(0,), (1,), (2,)] if n % 16 == 0 else [(0,), (1,)]
        multiples = {place: [["tt.divisibility", 16]] for place in known}
        kernel = triton.compile(
            ASTSource(transpose, signature, config.kwargs, multiples),
            target=GPUTarget("hip", DEVICE.arch, WAVE),
            options={"num_warps": config.num_warps, "num_stages": config.num_stages},
        )
        workgroup, tiles = config.num_warps * WAVE, triton.cdiv(n, config.kwargs["BLOCK"])
        return wavecast.Workload(
            wavecast.Code(kernel.asm["amdgcn"], "transpose.s"),
            device=DEVICE,
            grid=(tiles * workgroup, tiles),
            workgroup=workgroup,
            lds=kernel.metadata.shared,
            args={2: n},
        )

    return wavecast.prune(configs, 2, workload)


tuned_transpose = triton.autotune(CONFIGS, ["n"], {"early_config_prune": fastest})(transpose)

if __name__ == "__main__":
    print(*fastest(CONFIGS, {"n": 8000}), sep="\n")
