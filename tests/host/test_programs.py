import psutil
import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import OverdueError, StartError, call, run


def test_a_program_that_overruns_is_ended_with_its_children(tmp_path):
    with pytest.raises(OverdueError):
        call(["sh", "-c", f"sleep 600 & echo $! >{tmp_path}/pid; wait"], 2)
    children = [process for process in psutil.process_iter() if process.pid == int((tmp_path / "pid").read_text())]
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in psutil.wait_procs(children, 2)[1])


def test_each_failure_names_its_cause():
    assert run("cat", stdin="text") == "text"
    with pytest.raises(NodeError, match="failed: why"):
        run("sh", "-c", "echo why >&2; exit 3")
    with pytest.raises(StartError, match="/absent: No such file"):
        run("/absent")
