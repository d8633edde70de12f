"""The native probe and the shell probe give one document of one made-up node."""
import pytest

import harness
import probes
from sim import machines
from sim.procroot import PID, Root

pytestmark = pytest.mark.real

SHAPES = {
    "smt": machines.SMT,
    "hybrid": machines.HYBRID,
    "snc": machines.SNC,
    "sparse": machines.SPARSE,
}


def populate(root):
    step = "/slurm/job_7/step_0"
    for path in "/slurm/job_7", step:
        root.write(f"sys/fs/cgroup{path}/cpuset.cpus.effective", "0-5\n")
    root.write("sys/fs/cgroup/slurm/job_7/memory.max", f"{2 ** 33}\n")
    root.write("sys/fs/cgroup/slurm/job_7/memory.stat",
               "anon_thp 1\nanon 4096\nfile 9999\nshmem 1024\n")
    root.write("etc/os-release", 'NAME=x\nPRETTY_NAME="Made-up Linux"\n')
    root.write("sys/class/dmi/id/product_name", "Rack server\n")
    root.process(PID + 90, "mpirun", state="S")
    root.process(PID + 91, "bystander", state="S")
    shared = {"parent": PID + 90, "cgroup": f"0::{step}\n"}
    root.rank(0, 4, **shared, pages=2 ** 22, files={
        "numa_maps": "2000 default heap anon=3 N0=1 N1=2 kernelpagesize_kB=4\n"})
    root.rank(1, 4, **shared, name="a) \"b'é")
    root.rank(2, 4, **shared, mask="4-5", cpu=5)
    root.rank(3, 4, **shared, mask="1", cpu=1, state="T")


def report(kind, root, directory):
    program = probes.install(kind, directory / "bin")
    found = harness.document("report", "--probe", program, "-d", 0.1, "--no-sampling",
                             env=root.env)
    assert found["nodes"][0].pop("probe") == ("native" if kind == "native" else "shell")
    reasons = found["nodes"][0].pop("not_checked_reasons")
    assert found["nodes"][0].pop("not_checked") == list(reasons)
    assert ("io-bound" in reasons) == (kind != "native") and "mpi-bound" in reasons
    assert found.pop("verdict")["state"] == "slow"
    for each in found, *found["jobs"], *found["jobs"][0]["ranks"]:
        each.pop("account")  # the shell probe does not tell waits apart
    found["findings"] = [each for each in found["findings"] if each["id"] != "time-lost"]
    found.pop("time")
    return found


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("kind", probes.KINDS[1:])
def test_the_documents_are_equal(tmp_path, kind, shape):
    root = Root(tmp_path / "root", SHAPES[shape])
    populate(root)
    native = report("native", root, tmp_path)
    assert [rank["cpus"] for rank in native["jobs"][0]["ranks"]] == ["0", "0", "4-5", "1"]
    assert native["jobs"][0]["memory"] == {"used": 5120, "peak": 5120, "growth": 0, "limit": 2**33}
    assert "shared-cpu" in [finding["id"] for finding in native["findings"]]
    assert report(kind, root, tmp_path) == native
