"""lanewise.solve beside NumPy on one core, and beside PyTorch on a GPU."""

import lanewise
import numpy as np
from measure import checked, report, run, seconds


def on_cpu() -> None:
    for n in (3, 6, 10, 16, 22, 32, 64):
        compare_with_numpy(n, 2**21 // n**2)


def compare_with_numpy(n: int, lanes: int) -> None:
    rng = np.random.default_rng(n)
    a, b = rng.normal(size=(lanes, n, n)), rng.normal(size=(lanes, n, 1))
    x = lanewise.solve(a, b)
    checked((abs(a @ x - b).max(1) / (abs(a) @ abs(x)).max(1)).max(), 1e-14)
    ours, theirs = seconds(lambda: lanewise.solve(a, b), 15), seconds(lambda: np.linalg.solve(a, b), 15)
    report(f"cpu/solve/{n}/{lanes}", ns=1e9 * ours / lanes, numpy_ns=1e9 * theirs / lanes, speed_up=theirs / ours)


def on_gpu() -> None:
    for n in (3, 4, 8, 10, 13, 16, 17, 22, 25, 32, 33, 41, 48, 54, 64):
        compare_with_torch(n, min(2**26 // n**2, 2**22))


def compare_with_torch(n: int, lanes: int) -> None:
    import torch

    torch.manual_seed(n)
    a, b = (torch.randn(lanes, n, k, dtype=torch.float64, device="cuda") for k in (n, 1))
    x = lanewise.solve(a, b)
    checked((abs(a @ x - b).amax(1) / (abs(a) @ abs(x)).amax(1)).max().item(), 1e-14)
    # Both wait, to look for lanes that failed.
    ours = seconds(lambda: (lanewise.solve(a, b), torch.cuda.synchronize()))
    theirs = seconds(lambda: (torch.linalg.solve(a, b), torch.cuda.synchronize()))
    report(f"gpu/solve/{n}/{lanes}", ns=1e9 * ours / lanes, torch_ns=1e9 * theirs / lanes, speed_up=theirs / ours)


if __name__ == "__main__":
    run({"cpu": on_cpu, "gpu": on_gpu})
