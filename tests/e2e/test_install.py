"""Installing, the tarball, the include check, and a site's plugin built outside the tree."""
import pathlib
import re
import shutil
import tarfile

import pytest

from harness import BUILD, BURN, SOURCE, document, run, until, write_script
from sim.machines import REFERENCE
from sim.nodes import Node, Process


def make(*args):
    """Other tests are using the programs, so nothing may be made again."""
    return run("-s", "-C", BUILD, "--old-file=all", "--old-file=Makefile", *args, program="make")


def files_under(folder):
    return sorted(path for path in folder.rglob("*") if not path.is_dir())


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    stage = tmp_path_factory.mktemp("stage")
    make("install", f"DESTDIR={stage}")
    return next(stage.rglob("bin/ranktop")).parents[1]


def test_installed_program_runs(prefix):
    node, = document("report", "-d", 0.1, program=prefix / "bin/ranktop")["nodes"]
    assert node["state"] == "up"
    page = run("-s", "-man", "-Tascii", "-P-cbou", "man1/ranktop-burn.1", program="groff",
               cwd=next(prefix.rglob("man1")).parent)
    assert "DAXPY" in page.stdout


def test_uninstall_leaves_nothing(tmp_path):
    stage = tmp_path / "with space"
    make("install", f"DESTDIR={stage}")
    assert {"ranktop", "ranktop-burn", "ranktop-probe", "plugin.h", "ranktop.1", "_ranktop",
            "installing.md"} <= {path.name for path in files_under(stage)}
    assert all(path.stat().st_mode & 0o066 == 0o044 for path in files_under(stage))
    make("uninstall", f"DESTDIR={stage}")
    assert files_under(stage) == [] and list(stage.rglob("*ranktop*")) == []


def test_tarball_has_sources_and_no_leavings(tmp_path):
    make("dist", f"TARBALL={tmp_path}/dist.tar.gz")
    with tarfile.open(tmp_path / "dist.tar.gz") as tarball:
        names = {name.partition("/")[2] for name in tarball.getnames()}
    assert {"configure", "LICENSE", "src/cli/demo.gz", "tests/e2e/test_install.py"} <= names
    assert not [name for name in names if re.search(r"\.(o|pyc)$|^(\.git/|build|Makefile$)", name)]


@pytest.mark.parametrize("file, header, allowed", [
    ("src/model/a.c", '"protocol/b.h"', True), ("src/protocol/a.c", '"model/b.h"', False),
    ("src/protocol/a.c", "<model/b.h>", False), ("src/util/a.c", '"../model/b.h"', False),
    ("ui/a.c", '"page/b.h"', True), ("src/page/a.c", '"ui/b.h"', False),
    ("src/probe/a.c", '"util/b.h"', False), ("src/cli/a.c", '"probe/b.h"', False),
    ("plugins/launchers/a.c", '"ranktop/plugin.h"', True),
    ("plugins/launchers/a.c", '"util/b.h"', False),
    ("plugins/launchers/a.c", '"schedulers/b.h"', False)])
def test_include_check(tmp_path, file, header, allowed):
    for path in map(pathlib.Path, ["src/model/b.h", "ui/b.h", "plugins/b.h", file]):
        (tmp_path / path.parent).mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(f"#include {header}\n" if str(path) == file else "")
    done = run(program=SOURCE / "scripts/check-includes", cwd=tmp_path, status=0 if allowed else 1)
    assert done.stdout.startswith(f"{file}:1: ") != allowed


@pytest.mark.parametrize("last, status", [("a", 1), ("d", 0)])
def test_include_check_finds_a_circle_of_modules(tmp_path, last, status):
    for folder in "src/model", "ui", "plugins":
        (tmp_path / folder).mkdir(parents=True)
    for file, header in ("a.c", "b"), ("b.h", "c"), ("c.c", last):
        (tmp_path / "src/model" / file).write_text(f'#include "model/{header}.h"\n')
    done = run(program=SOURCE / "scripts/check-includes", cwd=tmp_path, status=status)
    assert all(f"model/{name}" in done.stdout for name in "abc") == bool(status)


@pytest.fixture
def plugin(prefix, tmp_path):
    """Builds the example against the installed header, and returns how to find it."""
    def build(abi="RANKTOP_PLUGIN_ABI", mode=0o755):
        source = pathlib.Path(shutil.copyfile(SOURCE / "tests/plugin/example.c", tmp_path / "a.c"))
        source.write_text(source.read_text().replace("RANKTOP_PLUGIN_ABI", abi))
        run("-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-I", prefix / "include",
            "-o", "acme.so", source, program="cc", cwd=tmp_path)
        (tmp_path / "acme.so").chmod(mode)
        return {"RANKTOP_PLUGIN_PATH": tmp_path}
    return build


@pytest.mark.parametrize("abi", ["2", "RANKTOP_PLUGIN_ABI"])
def test_site_plugin_names_hosts(plugin, tmp_path, abi):
    found = plugin(abi)
    inside = {**found, "ACME_JOB": 7, "ACME_NODES": "a[1-2]"}
    assert run("hosts", env=inside).stdout == "a1 1\na2 1\n"
    write_script(tmp_path / "acme-nodes", 'echo "node$1:4"')
    assert run("hosts", "-j", 7, env={**found, "PATH": tmp_path}).stdout == "node7 4\n"


def test_site_plugin_recognises_a_rank(plugin, spawn):
    found = plugin()
    process = spawn(BURN, env={"ACME_JOB": "site-test", "ACME_RANK": 3, "ACME_SIZE": 4})

    def jobs(**more):
        return [job for job in document("report", "-d", 0.1, **more)["jobs"]
                if process.pid in [rank["pid"] for rank in job["ranks"]]]
    job, = until(lambda: jobs(env=found))
    assert (job["launcher"], job["id"], job["size"]) == ("acme", "site-test", 4)
    assert [rank["rank"] for rank in job["ranks"]] == [3]
    assert jobs() == []


def test_site_plugin_advises(plugin, simulate):
    ranks = [Process(10 + n, "0-7", variables={"ACME_JOB": 7, "ACME_RANK": n, "ACME_SIZE": 2})
             for n in range(2)]
    found = document("check", "-r", simulate(Node("n", REFERENCE, ranks)), env=plugin())
    assert found["findings"][0]["fix"].endswith("use --cores 1")


@pytest.mark.parametrize("flaw, reason", [({"abi": "RANKTOP_PLUGIN_ABI + 1"}, "ABI"),
                                          ({"abi": "1"}, "ABI 1, not 2 to 3; build it again"),
                                          ({"mode": 0o757}, "writable by others")])
def test_unfit_plugin_is_skipped(plugin, flaw, reason):
    done = run("hosts", env={**plugin(**flaw), "ACME_JOB": 7, "ACME_NODES": "acme1"})
    assert re.search(f"plugin skipped: .*acme.so: .*{reason}", done.stderr)
    assert "acme1" not in done.stdout
