"""GPUs and fabric cards: what the real probes read, and how they run nvidia-smi."""
import csv
import os
import re
import subprocess
import tarfile

import pytest

import probes
from harness import RANKTOP, SHARED, document, until, write_script
from sim import devices, machines
from sim.devices import AMD, INTEL, Card, Gpu, address
from sim.procroot import PID, Root

pytestmark = pytest.mark.real

MACHINE = machines.regular(2, 4)
REAL = SHARED / "devices"
needs_real_data = pytest.mark.skipif(not REAL.exists(),
                                     reason="the dumps of real devices are not here")


def root_with(folder, attached, *mapped):
    """One rank, which has those files mapped."""
    root, files = Root(folder / "root", MACHINE), {}
    for path, line in devices.facts(MACHINE, attached):
        files[path] = files.get(path, "") + line + "\n"
    for path, text in files.items():
        root.write(path, text)
    root.rank(0, files={"maps": "".join(f"1000-2000 rw-s 0 00:05 7 {path}\n" for path in mapped)})
    return root


def gpus_of(found):
    return [(gpu["address"], gpu["evidence"]) for gpu in found["jobs"][0]["ranks"][0]["gpus"]]


@needs_real_data
@pytest.mark.parametrize("probe", ["auto", "shell"])
@pytest.mark.parametrize(
    "dump, gpus, cards",
    [
        ("xeon-sandybridge-2s", 0, ["mlx4_0"]),
        ("xeon-skylake-2s", 0, ["nic0", "nic1"]),
        ("xeon-4s-qib", 0, ["qib0"]),
        ("power9-2s-gpu-numa", 0, []),  # this dump has no vendor files
        ("vm-broadwell", 1, []), ])
def test_real_pci_trees_are_read_over_ssh(nodes, tmp_path, probe, dump, gpus, cards):
    root = Root(tmp_path / "root", machines.regular(2, 8, smt=2))
    with tarfile.open(REAL / f"pci-{dump}.tar.xz") as archive:
        archive.extractall(root.folder)
    nodes.add("a", env=root.env)
    found = document("report", *nodes.options, "-w", "a", "--probe", probe, "-d",
                     0.1)["nodes"][0]["devices"]
    assert [each["name"] for each in found] == [f"gpu{n}" for n in range(gpus)] + cards
    assert all(each["busy"] is None for each in found)


@pytest.mark.parametrize("kind", probes.KINDS)
def test_both_probes_read_the_same_devices(tmp_path, kind):
    root = root_with(tmp_path, [Gpu(0), Gpu(1, AMD), Card(1, rate=100)], "/dev/nvidia1",
                     "/dev/nvidia-uvm", "/dev/infiniband/uverbs2")
    root.write(f"sys/bus/pci/devices/{address(1)}/gpu_busy_percent", "42\n")
    for name, line in ("class", "0x030000"), ("vendor", "0x1a03"):  # the BMC's display
        root.write(f"sys/bus/pci/devices/0000:03:00.0/{name}", line + "\n")
    found = document("report", "--no-nvidia-smi", "--probe", probes.install(kind, tmp_path / "bin"),
                     "-d", 0.1, env=root.env)
    assert [(d["name"], d["model"], d["cpus"], d["busy"], d["link"])
            for d in found["nodes"][0]["devices"]] == [("gpu0", "A100", "0-3", None, 256),
                                                       ("gpu1", "MI250X", "4-7", 42, 256),
                                                       ("mlx5_2", "15b3:101b", "4-7", None, 100)]
    assert gpus_of(found) == [(address(0), "uses")]
    assert found["jobs"][0]["ranks"][0]["nics"] == [{"address": address(2), "evidence": "uses"}]


def test_what_the_shell_probe_lacks_is_listed_as_not_checked(tmp_path):
    root = root_with(tmp_path, [Gpu(0), Gpu(1)], "/dev/nvidia0", "/dev/nvidia1", "/dev/nvidia-uvm")
    (node,) = document("report", "--probe", "shell", "-d", 0.1, env=root.env)["nodes"]
    assert set(node["not_checked"]) >= {"no-progress", "load-imbalance", "slow-clock", "shared-gpu",
                                        "idle-gpu", "far-device"}


@pytest.mark.parametrize(
    "files",
    [{"queues/0/gpuid": 1}, {f"vram_{devices.kfd_id(0)}": 0, f"vram_{devices.kfd_id(1)}": 1 << 30}])
def test_an_amd_gpu_is_known_by_its_queues_or_its_memory(tmp_path, files):
    root = root_with(tmp_path, [Gpu(0, AMD), Gpu(1, AMD)], "/dev/kfd")
    for name, value in files.items():
        root.write(f"sys/class/kfd/kfd/proc/{PID}/{name}",
                   str(devices.kfd_id(value) if "queues" in name else value))
    assert gpus_of(document("report", "-d", 0.1, env=root.env)) == [(address(1), "uses")]


def watch(spawn, root, path, *options, env=None):
    """Returns the process, and a function that gives its recording's last document or None."""
    started = spawn(RANKTOP, "record", "-o", path, "-d", 0.1, *options,
                    env={**root.env, **(env or {})})

    def last():
        try:
            found = document("report", "-r", path)
        except AssertionError:
            return None
        return found if found["jobs"] else None
    return started, last


def test_an_intel_gpu_is_known_by_work_that_grows(tmp_path, spawn):
    root, work = root_with(tmp_path, [Gpu(0, INTEL), Gpu(1, INTEL)],
                           "/lib/libze_intel_gpu.so.1"), [0]
    (root.folder / f"proc/{PID}/fd").mkdir()
    for n in range(2):
        (root.folder / f"proc/{PID}/fd/{n}").symlink_to(f"/dev/dri/renderD12{n}")

    def used():
        work[0] += 10 ** 6
        for n in range(2):
            root.write(f"proc/{PID}/fdinfo/{n}",
                       f"drm-pdev:\t{address(n)}\ndrm-engine-compute:\t{5000 + n * work[0]} ns\n")
        return (found := last()) and gpus_of(found)
    _, last = watch(spawn, root, tmp_path / "x.rt")
    assert until(used) == [(address(1), "uses")]


def stand_in(folder, script):
    """Returns an environment with that nvidia-smi, which notes its calls."""
    program = write_script(folder / "bin/nvidia-smi", f'echo "$*" >>{folder}/calls\n{script}')
    return {
        "PATH": f"{program.parent}:{os.environ['PATH']}",
        "TEST_TAG": folder.name + str(os.getpid())}


def captured(name, section, columns):
    """The rows of a capture, as nvidia-smi would give those columns without header and units."""
    text = (REAL / f"nvidia-smi-{name}.txt").read_text().split(f"# load :: {section}")[1].split(
        "#" * 80)[1]
    rows = csv.DictReader(text.strip().splitlines(), skipinitialspace=True)
    return [[re.sub(r" (%|MiB)$", "", row[column]) for column in columns] for row in rows]


@needs_real_data
@pytest.mark.parametrize("name", ["h100", "h100-mig", "l40s", "rtx4080"])
def test_real_output_of_nvidia_smi_is_understood(tmp_path, spawn, name):
    (gpu, ) = captured(name, "query-gpu", [
        "pci.bus_id", "utilization.gpu [%]", "memory.used [MiB]", "memory.total [MiB]",
        "mig.mode.current"])
    bus, _, mib = captured(name, "query-compute-apps",
                           ["gpu_bus_id", "pid", "used_gpu_memory [MiB]"])[0]
    root = root_with(tmp_path, [], "/dev/nvidiactl")
    root.write(f"sys/bus/pci/devices/{bus[4:].lower()}/class", "0x030200\n")
    env = stand_in(
        tmp_path,
        f"case $1 in *apps*) echo '{bus}, {PID}, {mib}' ;; "
        f"*) echo '{', '.join(gpu)}'; exec sleep 600 ;; esac"
    )
    _, last = watch(spawn, root, tmp_path / "x.rt", env=env)
    found = until(lambda: (found := last()) and gpus_of(found) and found["nodes"][0]["devices"][0][
        "memory_total"] and found)
    device = found["nodes"][0]["devices"][0]
    assert (device["busy"], device["memory"]) == (None if "mig" in name else int(gpu[1]),
                                                  int(gpu[2]) << 20)


@pytest.mark.parametrize("script", [
    "exec sleep 600", "echo No devices were found; exit 6", "exec yes", "exec cat /dev/zero",
    "head -c 999 /dev/urandom"])
def test_an_nvidia_smi_that_hangs_fails_or_floods_harms_nothing(tmp_path, spawn, script):
    root, env = root_with(tmp_path, [Gpu(0), Gpu(1)], "/dev/nvidia0"), stand_in(tmp_path, script)
    started, last = watch(spawn, root, tmp_path / "x.rt", env=env)
    until(lambda: last() and document("summary", "-r", tmp_path / "x.rt")["seconds"] > 1.5)
    found = until(last)
    assert (found["nodes"][0]["state"], found["nodes"][0]["devices"][0]["busy"],
            found["findings"]) == ("up", None, [])
    assert 2 <= len((tmp_path / "calls").read_text().splitlines()) <= 4
    started.kill()
    until(lambda: not probes.tagged(env["TEST_TAG"]))


@pytest.mark.parametrize("mapped, options, more",
                         [([], [], {}), (["/dev/nvidia0"], ["--no-nvidia-smi"], {}),
                          (["/dev/nvidia0"], [], {"RANKTOP_NVIDIA_SMI": "off"})])
def test_nvidia_smi_runs_only_when_it_is_needed_and_allowed(tmp_path, mapped, options, more):
    root, env = root_with(tmp_path, [Gpu(0)], *mapped), stand_in(tmp_path, "")
    assert document("report", "-d", 0.3, *options, env={**root.env, **env, **more})["jobs"]
    assert not (tmp_path / "calls").exists()


@pytest.mark.parametrize("kind", probes.KINDS)
@pytest.mark.parametrize("vendor, product", [("0x17db", "0x0501"), ("0x1590", "0x0371")])
def test_a_slingshot_card_is_found_as_its_driver_lays_it_out(tmp_path, kind, vendor, product):
    root = root_with(tmp_path, [], "/dev/cxi0")
    for name, line in {"class": "0x020000", "vendor": vendor, "device": product,
                       "local_cpulist": "0-3", "cxi/cxi0/uevent": "",
                       "cxi_user/cxi0/dev": "510:0"}.items():
        root.write(f"sys/bus/pci/devices/{address(0)}/{name}", line + "\n")
    found = document("report", "--probe", probes.install(kind, tmp_path / "bin"), "-d", 0.1,
                     env=root.env)
    assert [(d["name"], d["model"]) for d in found["nodes"][0]["devices"]] == [
        ("cxi0", "Slingshot")]
    assert found["jobs"][0]["ranks"][0]["nics"] == [{"address": address(0), "evidence": "uses"}]


@pytest.mark.parametrize("probe", ["auto", "shell"])
@pytest.mark.parametrize("path, form, metric", [
    ("sys/class/cxi/cxi0/device/telemetry/hni_sts_rx_ok_octets", "{}@1790000000.123",
     "slingshot_in"),
    ("sys/bus/pci/drivers/efa/0000:10:1b.0/infiniband/rdmap16s27/ports/1/hw_counters/tx_bytes",
     "{}", "efa_out")])
def test_the_traffic_of_slingshot_and_efa_is_read(spawn, tmp_path, probe, path, form, metric):
    root, recording = root_with(tmp_path, []), tmp_path / "job.rt"
    root.write(path, form.format(1000) + "\n")
    watch(spawn, root, recording, "--probe", probe)

    def has_sent(value):
        text = recording.read_bytes() if recording.exists() else b""
        return f'"{metric}","","{value}"'.encode() in subprocess.run(
            ["gzip", "-dc"], input=text, capture_output=True).stdout
    until(lambda: has_sent(0))
    root.write(path, form.format(7000) + "\n")
    until(lambda: has_sent(6000))
