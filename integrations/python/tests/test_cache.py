import os
import subprocess
import sys

import pytest

PROGRAM = """
import lanewise
print(round(lanewise.solve_ivp(lambda t, y: -y, (0, 1), [1], driver="staged", device="{}").y_end.item(), 5))
"""
ANSWER = "0.36788\n"


def start(cache, device="cpu", **variables):
    environment = {**os.environ, "LANEWISE_CACHE_DIR": str(cache), **variables}
    command = [sys.executable, "-c", PROGRAM.format(device)]
    return subprocess.Popen(command, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def run(cache, device="cpu", **variables):
    return start(cache, device, **variables).communicate()[0]


def test_processes_share_one_entry_and_later_need_no_compiler(tmp_path):
    cache = tmp_path / "with space and 'quote"
    assert [child.communicate()[0] for child in [start(cache) for _ in range(3)]] == [ANSWER] * 3
    assert len(list(cache.iterdir())) == 1
    assert run(cache, CXX="absent") == ANSWER


def test_a_damaged_entry_is_rebuilt(tmp_path, device):
    assert run(tmp_path, device) == ANSWER
    (entry,) = tmp_path.iterdir()
    whole = entry.read_bytes()
    for damaged in (
        b"",
        whole[: len(whole) // 2],
        whole[:4000] + bytes(255 - k for k in whole[4000:4100]) + whole[4100:],
    ):
        entry.write_bytes(damaged)
        assert run(tmp_path, device) == ANSWER
        assert entry.read_bytes() != damaged


@pytest.mark.parametrize(("compiler", "message"), [("absent", "apt install g++"), ("false", "needs GCC 11 or later")])
def test_a_missing_or_broken_compiler_is_named(tmp_path, compiler, message):
    assert message in run(tmp_path, CXX=compiler)
    assert not list(tmp_path.iterdir())


def test_a_folder_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    assert "variable LANEWISE_CACHE_DIR" in run(tmp_path / "file")
