"""GPUs and fabric cards: their findings on simulated nodes."""
import re
import shutil
import subprocess

import pytest

import harness
from harness import document, run, screen
from sim.devices import AMD, DGX_A100, GH200, INTEL, LUMI_G, ONE_CARD, POLARIS, Card, Gpu, address
from sim.machines import REFERENCE
from sim.nodes import MPI, Node, job

IDS = {"shared-gpu", "idle-gpu", "far-device", "slow-link", "device-mismatch"}


def node(site, cpus, gpus=(), cards=(), name="n1", first=0):
    machine, devices = site
    ranks = job(cpus, first)
    for rank, gpu in zip(ranks, gpus):
        rank.gpu = gpu
    for rank, held in zip(ranks, cards):
        rank.libraries = [MPI, *(f"/dev/infiniband/uverbs{index}" for index in held)]
    return Node(name, machine, ranks, devices=devices)


def findings(path, command="check"):
    found = harness.findings(path, command=command)
    return {name: each for name, each in found.items() if name in IDS}


@pytest.mark.parametrize("site, cpus, gpus, cards", [
    (LUMI_G, [49, 57, 17, 25, 1, 9, 33, 41], range(8), [[8 + n // 2] for n in range(8)]),
    (LUMI_G, range(1, 64, 8), [4, 5, 2, 3, 6, 7, 0, 1], []),
    (POLARIS, [0, 8, 16, 24], [3, 2, 1, 0], [[4], [4], [5], [5]]),
    (POLARIS, range(0, 32, 4), [3, 3, 2, 2, 1, 1, 0, 0], []),
    (DGX_A100, range(0, 128, 16), range(8), [range(8, 16)] * 8),
    (DGX_A100, [48, 56, 16, 24, 112, 120, 80, 88], range(8), [[8 + n] for n in range(8)]),
    (DGX_A100, ["0-255"] * 8, range(8), []),
    (GH200, [0, 72, 144, 216], range(4), [[4 + n] for n in range(4)]),
    (ONE_CARD, range(36), [], [[2]] * 36),
    (ONE_CARD, ["0-17", "18-35"], [0, 1], [[2]] * 2),
    (POLARIS, [0, 8], [], []),
])
def test_a_job_that_is_bound_as_its_site_advises_raises_nothing(simulate, site, cpus, gpus, cards):
    assert findings(simulate(node(site, cpus, gpus, cards))) == {}


@pytest.mark.parametrize("site, cpus, gpus, expected, better", [
    (LUMI_G, range(1, 64, 8), range(8), "far-device", [4, 5, 2, 3, 6, 7, 0, 1]),
    (POLARIS, [0, 8, 16, 24], range(4), "far-device", [3, 2, 1, 0]),
    (POLARIS, [0, 8, 16, 24], [0] * 4, "shared-gpu", [3, 2, 1, 0]),
    (DGX_A100, range(0, 128, 16), [4, 5, 6, 7, 0, 1, 2, 3], "far-device", None),
    (DGX_A100, range(0, 128, 16), [0] * 8, "shared-gpu", None),
    (GH200, [0, 72, 144, 216], [1, 0, 2, 3], "far-device", [0, 1, 2, 3]),
    (GH200, [0, 72, 144, 216], [0, 0, 1, 1], "shared-gpu", [0, 1, 2, 3]),
])
def test_a_wrong_gpu_is_found_and_its_fix_clears_it(simulate, site, cpus, gpus, expected, better):
    found = findings(simulate(node(site, cpus, gpus)))
    assert list(found) == [expected]
    table = re.search(r"g=\((.*?)\).*g\[\$OMPI_COMM_WORLD_LOCAL_RANK\]", found[expected]["fix"])
    dealt = [int(gpu) for gpu in table[1].split()]
    assert dealt == (better or dealt) and findings(simulate(node(site, cpus, dealt))) == {}


def run_wrapper(fix, local_rank, **variables):
    """The variables with which the script of a fix starts a rank."""
    env = {"OMPI_COMM_WORLD_LOCAL_RANK": str(local_rank), **variables}
    printed = subprocess.check_output(
        [shutil.which("bash"), "-c", fix[fix.index("g=("):], "wrapper", shutil.which("env")],
        env=env, stdin=subprocess.DEVNULL, text=True)
    return dict(line.split("=", 1) for line in printed.splitlines())


def test_amd_gpus_are_numbered_in_the_order_of_kfd(simulate):
    gpus = [Gpu(numa, AMD, kfd_node=kfd) for numa, kfd in enumerate([10, 11, 8, 9])]
    found = findings(simulate(node((POLARIS[0], gpus), [0, 8, 16, 24], [2, 3, 0, 1])))
    started = [run_wrapper(found["far-device"]["fix"], rank, HIP_VISIBLE_DEVICES=str(rank))
               for rank in range(4)]
    assert [each["ROCR_VISIBLE_DEVICES"] for each in started] == ["2", "3", "0", "1"]
    assert not any("HIP_VISIBLE_DEVICES" in each for each in started)


def test_a_wrapper_counts_only_its_vendors_gpus(simulate):
    site = POLARIS[0], [Gpu(3, INTEL), Gpu(0), Gpu(1)]
    fix = findings(simulate(node(site, [0, 8], [2, 1])))["far-device"]["fix"]
    assert [run_wrapper(fix, rank)["CUDA_VISIBLE_DEVICES"] for rank in range(2)] == ["0", "1"]


def test_no_wrapper_is_given_where_the_numbers_are_unknown(simulate):
    site = POLARIS[0], [Gpu(3, AMD, kfd_node=False), Gpu(0, AMD), Gpu(1, AMD)]
    fix = findings(simulate(node(site, [0, 8], [2, 1])))["far-device"]["fix"]
    assert "choose another of the job's GPUs" in fix


@pytest.mark.parametrize("ranks, held, flags", [
    (2, 2, ["--gpu-bind=single:1"]), (4, 2, ["--gpu-bind=single:2"]),
    (2, 3, ["--gpu-bind=single:1"]), (4, 3, [])])
def test_srun_is_told_to_give_each_rank_a_single_gpu(simulate, ranks, held, flags):
    """`closest` gives a rank all near GPUs, and --ntasks-per-node rules out --ntasks-per-gpu."""
    crowded = node((POLARIS[0], [Gpu(0)] * 4), range(ranks), [0] * ranks)
    for number, rank in enumerate(crowded.processes):
        rank.variables = {"SLURM_PROCID": number, "SLURM_JOB_ID": 7, "SLURM_STEP_ID": 0,
                          "SLURM_STEP_NUM_TASKS": ranks}
    path = simulate(crowded, scheduler="slurm", job="7", gpus=held)
    fix = findings(path)["shared-gpu"]["fix"]
    assert re.findall(r"--[\w-]*gpu[\w-]*=[\w:]+", fix) == flags
    assert ("--gres-flags=allow-task-sharing" in fix) == bool(flags)


def test_ranks_that_must_move_are_told_so(simulate):
    assert "CPUs 0-17" in findings(simulate(node(ONE_CARD, [18, 19], [0, 1])))["far-device"]["fix"]
    assert "MPICH_OFI" not in findings(simulate(node(GH200, [0, 72], [],
                                                     [[4], [4]])))["far-device"]["fix"]


def test_only_gpus_that_are_the_jobs_and_were_measured_are_idle(simulate):
    def found(used, devices=POLARIS[1], **more):
        return findings(simulate(node((POLARIS[0], devices), [24, 25], used), **more))
    slurm = {"scheduler": "slurm", "job": "7"}
    assert "leaves gpu1, gpu2, gpu3 unused" in found([0])["idle-gpu"]["message"]
    assert "Ask for fewer only if" in found([0], **slurm, gpus=2)["idle-gpu"]["fix"]
    assert found([0], **slurm) == found([0, 0], **slurm, gpus=1) == {}
    assert found([0, 0], [Gpu(3, mig=True), Gpu(3)]) == {}
    assert found([0, 0], [Gpu(3), Gpu(3, busy="[GPU is lost]")]) == {}
    resting = [Gpu(3, busy=lambda step: 90 * (step < 5))]
    assert found([0], resting, intervals=60) == {}
    assert "no work for a minute" in found([0], resting, intervals=70)["idle-gpu"]["message"]


@pytest.mark.parametrize("gib, idle_mib, is_free", [
    (192, 283, True), (64, 10, True), (192, 1000, False), (64, 283, False)])
def test_the_memory_of_a_gpus_driver_is_no_use_of_it(simulate, gib, idle_mib, is_free):
    site = POLARIS[0], [Gpu(0, AMD, gib=gib, idle_mib=idle_mib)] * 4
    assert ("shared-gpu" in findings(simulate(node(site, range(4), [0] * 4)))) == is_free
    assert ("idle-gpu" in findings(simulate(node(site, [0], [0])))) == is_free


def test_mapped_files_are_evidence_by_degrees(simulate):
    idle = node(POLARIS, [0, 1, 2, 3])
    for rank, files in zip(idle.processes, (["0", "-uvm"], ["0"], ["0", "1", "-uvm"], [])):
        rank.libraries = [MPI, *(f"/dev/nvidia{name}" for name in files)]
    idle.processes[3].variables["CUDA_VISIBLE_DEVICES"] = "2"
    ranks = document("report", "-r", simulate(idle))["jobs"][0]["ranks"]
    assert [[(gpu["address"], gpu["evidence"]) for gpu in rank["gpus"]]
            for rank in ranks] == [[(address(1), "uses")], [(address(1), "may-use")],
                                   [(address(0), "may-use"), (address(1), "may-use")],
                                   [(address(2), "may-use")]]


@pytest.mark.parametrize("index, odd, expected", [
    (3, None, ["device-mismatch"]),
    (4, Card(0, rate=100), ["slow-link"]),
    (0, Gpu(3, lanes=8), ["slow-link"]),
    (0, Gpu(3, lanes=8, busy=0), []),
    (4, Card(0, rate=10, is_active=False), []), ])
def test_arch_finds_the_node_whose_devices_differ(simulate, index, odd, expected):
    devices = list(POLARIS[1])
    devices[index:index + 1] = [odd] if odd else []
    nodes = [
        node((POLARIS[0], each), [24], [0], name=f"n{n}", first=n)
        for n, each in enumerate([POLARIS[1], POLARIS[1], devices])]
    found = findings(simulate(*nodes), "arch")
    assert [(key, each["nodes"]) for key, each in found.items()] == [
        (key, ["n2"]) for key in expected]


@pytest.mark.parametrize("usual, odd, link, rate, against", [
    (Card(0, 100, lane_speed=8), Card(0, 100, lane_speed=8, lanes=8), "PCIe link", 64, 128),
    (Card(0, 100, lane_speed=8), Card(0, 100, lane_speed=5), "PCIe link", 80, 128),
    (Card(0), Card(0, lanes=8), "PCIe link", 128, 256),
    (Card(0), Card(0, lane_speed=8), "PCIe link", 128, 256),
    (Card(0, 400, lane_speed=32), Card(0, 400), "PCIe link", 256, 512),
    (Card(0, lanes=8), Card(0, 100, lanes=8), "port", 100, 200),
    (Card(0, 56), Card(0, 40), "port", 40, 56)])
def test_port_and_pcie_are_each_compared_with_their_like(simulate, usual, odd, link, rate, against):
    nodes = [node((POLARIS[0], [card]), [0], name=f"n{n}", first=n)
             for n, card in enumerate([usual, usual, usual, odd])]
    found = findings(simulate(*nodes), "arch")["slow-link"]
    assert (found["nodes"], found["value"]) == (["n3"], rate)
    assert f"the {link} of mlx5_0" in found["message"]
    assert f"{rate} Gb/s, against {against} Gb/s" in found["message"]
    assert findings(simulate(*nodes[:3]), "arch") == {}


def test_devices_are_in_every_output(simulate):
    path = simulate(node(POLARIS, [0, 8, 16, 24], [3, 2, 1, 0]), Node("plain", REFERENCE))
    line = "NUMA 0 ├ gpu3 ▇▇▇▇▇ 90% 12/80G 0 mlx5_4 200G"
    assert line in " ".join(run("report", "-r", path).stdout.split()) and line in " ".join(
        screen(path, "/n1 Enter 2").split())
    assert " ▇▇▇▇ " in screen(path, "1") and re.search(r" 3 +90%", screen(path, "3"))
    assert " GPU " in screen(path, "5 t t t t t")
    assert run("stat", "-r", path).stdout.split()[6] == "%gpu"
    assert document("summary", "-r", path)["gpu_busy"] == 90
    assert "4 x A100" in run("arch", "-r", path, status=(0, 1)).stdout
    assert document("report", "-r", path)["nodes"][0]["devices"][0] == {
        "kind": "gpu", "address": address(0), "name": "gpu0", "model": "A100",
        "cpus": "24-31,56-63", "busy": 90, "memory": 12000 << 20, "memory_total": 80 << 30,
        "link": 256}
