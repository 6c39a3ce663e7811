import importlib.util
import os
import shutil
import subprocess

import numpy as np
import pytest

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
os.environ["JAX_ENABLE_X64"] = "1"
os.environ["MPLBACKEND"] = "agg"
HAS_GPU = bool(shutil.which("nvidia-smi")) and subprocess.run(["nvidia-smi", "-L"], capture_output=True).returncode == 0


def skip_without_gpu(reason):
    if os.environ.get("LANEWISE_REQUIRE_GPU") == "1":
        pytest.fail(f"LANEWISE_REQUIRE_GPU is set, but {reason}")
    pytest.skip(reason)


def require_gpu(module=None):
    if not HAS_GPU:
        skip_without_gpu("there is no GPU")
    if module and not importlib.util.find_spec(module):
        skip_without_gpu(f"{module} is not installed")


class Library:
    """One kind of array on one device."""

    def __init__(self, name):
        self.name, _, device = name.partition("-")
        self.on_gpu = device == "gpu"
        if self.on_gpu:
            require_gpu(self.name)
        self.module = pytest.importorskip(self.name)

    def put(self, array):
        array = np.asarray(array)
        if self.name == "torch":
            return self.module.from_numpy(array.copy()).to("cuda" if self.on_gpu else "cpu")
        if self.name == "jax":
            return self.module.device_put(array, self.module.devices("gpu" if self.on_gpu else "cpu")[0])
        return self.module.array(array)

    def get(self, array):
        """It also checks that a result is of this kind, and on this device."""
        sample = self.put(np.zeros(1))
        assert type(array) is type(sample)
        assert array.device == sample.device
        return (
            array.numpy(force=True)
            if self.name == "torch"
            else array.get()
            if self.name == "cupy"
            else np.asarray(array)
        )


def on_gpu(name):
    return pytest.param(name, marks=pytest.mark.gpu)


@pytest.fixture(params=["numpy", "jax", "torch", on_gpu("cupy-gpu"), on_gpu("jax-gpu"), on_gpu("torch-gpu")])
def library(request):
    return Library(request.param)


@pytest.fixture(params=["numpy", on_gpu("cupy-gpu")])
def arrays(request):
    """One library for each device."""
    return Library(request.param)


@pytest.fixture(params=["cpu", on_gpu("cuda")])
def device(request):
    if request.param == "cuda":
        require_gpu()
    return request.param


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ.setdefault("LANEWISE_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
