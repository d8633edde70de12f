"""What the name of a hostfile says about its numbers."""
from harness import run


def test_only_the_files_own_name_makes_it_an_lsf_cpu_list(tmp_path):
    folder = tmp_path / "affinity-study"
    folder.mkdir()
    for name, hosts in ("hosts", "n1 4\nn2 8\n"), ("14.hostAffinityFile", "n1 1\nn2 1\n"):
        (folder / name).write_text("n1 4\nn2 8\n")
        assert run("hosts", "-f", folder / name).stdout == hosts


def test_a_schedulers_file_has_only_hosts_whatever_their_names(tmp_path):
    (tmp_path / "nodes").write_text("Master\nidle\nn1\n")
    env = {"PBS_NODEFILE": tmp_path / "nodes", "PBS_JOBID": "1.x", "PATH": tmp_path}
    assert run("hosts", env=env).stdout == "Master 1\nidle 1\nn1 1\n"
