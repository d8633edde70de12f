"""Symbol versions, with the real loader as the judge."""
import os
import re
import shutil

import pytest

from harness import document, run
from test_arch import compile_c

pytestmark = pytest.mark.real


def library(folder, newest, name="libk.so.1", source="void f(void) {}", *flags):
    """Defines the versions K_1 to K_newest, with `f` in the last."""
    folder.mkdir(parents=True, exist_ok=True)
    script = folder / "versions"
    script.write_text("".join(f"K_{n} {{ {'f;' * (n == newest)} }};" for n in range(1, newest + 1)))
    return compile_c(folder, name, source, "-shared", "-fPIC", f"-Wl,-soname,{name}",
                     *[f"-Wl,--version-script={script}"] * (newest > 0), *flags)


@pytest.fixture
def link(tmp_path):
    """Makes a program that needs K_3, beside the folders `old` and `new`."""
    library(tmp_path / "old", 2)
    new = library(tmp_path / "new", 3)
    return lambda *flags: compile_c(tmp_path, "solver", "void f(void); int main(void) { f(); }",
                                    new, *flags)


def verdict(program, *options, **more):
    (node,) = document("arch", "-d", 0.05, "--binary", program, *options, status=(0, 1, 3),
                       **more)["binary"]["nodes"]
    return node


def agrees_with_loader(program, path, fails):
    env = {"LD_LIBRARY_PATH": path}
    loader = run(program=program, env=env, status=(0, 1), cwd=program.parent)
    node = verdict(program, "--local", env=env, cwd=program.parent)
    assert (loader.returncode != 0, node["verdict"]) == (
        fails, "cannot-run" if fails else "no-conflict"), node
    if fails:
        file, version, user = re.search(
            r": (\S+): version `(\S+)' not found \(required by (\S+)\)", loader.stderr).groups()
        said = re.match(r"(\S+) needs (\S+), which (\S+) lacks", node["reason"])
        assert (said[1], said[2]) == (os.path.basename(user), version) and node["fix"]
        assert os.path.samefile(said[3], program.parent / file)


@pytest.mark.parametrize("tag, built_in, path, fails", [
    ("enable", "", "old:new", True), ("enable", "", "absent:new:old", False),
    ("enable", "$ORIGIN/new", "old", True), ("disable", "$ORIGIN/new", "old", False),
    ("disable", "${ORIGIN}/old", "new", True), ("enable", "$ORIGIN/old", "new", False)])
def test_the_order_of_the_search(link, tag, built_in, path, fails):
    flags = [f"-Wl,--{tag}-new-dtags,-rpath,{built_in}"] * bool(built_in)
    agrees_with_loader(link(*flags), path, fails)


def test_the_needs_of_a_library_count_too(link, tmp_path):
    middle = library(tmp_path / "middle", 0, "libmiddle.so", "void f(void); void g(void) { f(); }",
                     tmp_path / "new/libk.so.1")
    program = compile_c(tmp_path, "user", "void g(void); int main(void) { g(); }", middle,
                        f"-Wl,-rpath-link,{tmp_path}/new")
    agrees_with_loader(program, "middle:old", True)
    agrees_with_loader(program, "middle:new", False)


@pytest.mark.parametrize("plain, variant, fails", [(3, 2, True), (2, 3, False)])
def test_the_variant_for_this_cpu_is_taken(link, tmp_path, plain, variant, fails):
    if "x86-64-v2 (supported" not in run("--help", program="/lib64/ld-linux-x86-64.so.2",
                                         status=(0, 127)).stdout:
        pytest.skip("this loader has no glibc-hwcaps")
    library(tmp_path / "both", plain)
    library(tmp_path / "both/glibc-hwcaps/x86-64-v2", variant)
    agrees_with_loader(link(), "both", fails)


@pytest.fixture
def node_with(nodes, tmp_path):
    """Adds a node that lacks the front end's folders, and has a library in its cache."""
    def add(name, newest, *ldconfig_options):
        root = tmp_path / name
        path = library(root / "opt/k", newest)
        (root / "etc").mkdir()
        run("-X", "-r", root, *ldconfig_options, "/opt/k",
            program=shutil.which("ldconfig", path="/sbin:/usr/sbin"))
        for folder in ("proc", "sys", "usr", "lib", "lib64"):
            (root / folder).symlink_to(f"/{folder}")
        nodes.add(name, env={"RANKTOP_PROBE_ROOT": root})
        return path
    return add


def test_each_node_is_judged_by_its_own_cache(link, nodes, node_with, tmp_path):
    if os.geteuid():
        pytest.skip("ldconfig -r needs root")
    node_with("a", 3)
    node_with("b", 2, "-c", "compat")
    damaged = node_with("c", 3)
    damaged.write_bytes(damaged.read_bytes()[:2000])
    node_with("d", 3).unlink()
    a, b, c, d = document(
        "arch", *nodes.options, "-w", "a,b,c,d", "-d", 0.05, "--hostfile-out", tmp_path / "good",
        "--binary", link(f"-Wl,-rpath,{tmp_path}/new"), status=1)["binary"]["nodes"]
    assert (tmp_path / "good").read_text() == "a\n" and a["verdict"] == "no-conflict"
    assert b["reason"] == "solver needs K_3, which /opt/k/libk.so.1 lacks (it ends at K_2)"
    assert f"{tmp_path}/new/libk.so.1" in b["fix"]
    assert (c["verdict"], c["reason"]) == ("unknown", "/opt/k/libk.so.1 is no sound library there")
    assert (d["verdict"], d["reason"]) == ("cannot-run", "the loader finds no libk.so.1 there")


def test_the_shell_probe_goes_by_the_front_ends_copy(link, tmp_path):
    for folder, expected in ("old", "cannot-run"), ("new", "no-conflict"):
        assert verdict(link(), "--local", "--probe", "shell",
                       env={"LD_LIBRARY_PATH": tmp_path / folder})["verdict"] == expected


@pytest.mark.parametrize("flags, words", [(["-shared"], "no symbol versions at all"),
                                          (["-pie", "-rdynamic"], "is no sound library")])
def test_an_odd_file_in_a_librarys_place_is_no_all_clear(link, tmp_path, flags, words):
    program = link("-Wl,-rpath,$ORIGIN/old")
    compile_c(tmp_path / "old", "libk.so.1", "void f(void) {} int main(void) {}", "-fPIC", *flags)
    node = verdict(program, "--local")
    assert node["verdict"] == "unknown" and words in node["reason"]


def test_a_damaged_table_of_versions_is_refused(link):
    program = link()
    offset = re.search(r"\.gnu\.version_r +VERNEED +\w+ (\w+)",
                       run("-SW", program, program="readelf").stdout)[1]
    with open(program, "r+b") as file:
        file.seek(int(offset, 16) + 8)
        file.write(b"\xff\xff\xff\x7f")
    assert "its symbol versions are unusable" in run("arch", "--binary", program, status=2).stderr
