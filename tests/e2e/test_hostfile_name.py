"""What the name of a hostfile says about its numbers."""
from harness import run


def test_only_the_files_own_name_makes_it_an_lsf_cpu_list(tmp_path):
    folder = tmp_path / "affinity-study"
    folder.mkdir()
    for name, hosts in ("hosts", "n1 4\nn2 8\n"), ("14.hostAffinityFile", "n1 1\nn2 1\n"):
        (folder / name).write_text("n1 4\nn2 8\n")
        assert run("hosts", "-f", folder / name).stdout == hosts
