"""GPUs and fabric cards of simulated nodes: the sites' published maps, in made-up files."""
from dataclasses import dataclass

from .machines import cpu_list, regular

NVIDIA, AMD, INTEL = 0x10DE, 0x1002, 0x8086


@dataclass
class Gpu:
    numa: int
    vendor: int = NVIDIA
    busy: object = None  # percent, or a function of the interval's number; None: 90 if it is used
    lanes: int = 16
    mig: bool = False
    gib: int = 64  # of an AMD GPU
    idle_mib: int = 0  # in use without a rank
    kfd_node: object = None  # of an AMD GPU; None: in PCI order; False: it cannot be read


@dataclass
class Card:
    numa: int
    rate: int = 200
    is_active: bool = True
    lanes: int = 16
    lane_speed: int = 16  # GT/s


def address(index):
    return f"0000:{0x10 + 8 * index:02x}:00.0"


def facts(machine, devices):
    """Pairs of a path and a line, in a probe's order."""
    found, drivers = [], []
    for index, device in enumerate(devices):
        near = cpu_list(
            sorted(pu for core in machine.cores if core.numa == device.numa for pu in core.pus))
        is_gpu = isinstance(device, Gpu)
        files = {
            "class": "0x030200" if is_gpu else "0x020700",
            "vendor": hex(device.vendor if is_gpu else 0x15B3),
            "device": "0x7408" if is_gpu else "0x101b", "local_cpulist": near,
            "current_link_speed": f"{16 if is_gpu else device.lane_speed}.0 GT/s PCIe",
            "current_link_width": str(device.lanes)}
        if not is_gpu:
            port = f"infiniband/mlx5_{index}/ports/1"
            files.update({
                f"{port}/link_layer": "InfiniBand",
                f"{port}/state": "4: ACTIVE" if device.is_active else "1: DOWN",
                f"{port}/rate": f"{device.rate} Gb/sec (4X HDR)",
                f"infiniband_verbs/uverbs{index}/ibdev": f"mlx5_{index}"})
        elif device.vendor == NVIDIA:  # a minor number is not the index
            path = f"proc/driver/nvidia/gpus/{address(index)}/information"
            drivers += [(path, "Model: \t\t NVIDIA A100"),
                        (path, f"Device Minor: \t {minor(index)}")]
        elif device.vendor == AMD and device.kfd_node is not False:
            path = f"sys/class/kfd/kfd/topology/nodes/{device.kfd_node or index + 4}"
            drivers += [(f"{path}/gpu_id", str(kfd_id(index))), (f"{path}/properties", "domain 0"),
                        (f"{path}/properties", f"location_id {(0x10 + 8 * index) << 8}")]
        found += [
            (f"sys/bus/pci/devices/{address(index)}/{name}", line) for name, line in files.items()]
    return found + drivers


def minor(index):
    return index ^ 1


def kfd_id(index):
    return 4711 + 13 * index


def sample_fields(devices, processes, step):
    """What a native probe adds to a sample. Returns that, and AMD's metrics."""
    fields, metrics = {"nvidia_gpus": [], "nvidia_processes": [], "gpu_users": []}, []
    for index, gpu in enumerate(devices):
        if not isinstance(gpu, Gpu):
            continue
        pids = [p.pid for p in processes if p.gpu == index]
        busy = gpu.busy(step) if callable(gpu.busy) else gpu.busy
        if busy is None:
            busy = 90 if pids else 0
        bus, mib = "0000" + address(index).upper(), gpu.idle_mib + 12000 * len(pids)
        if gpu.vendor == NVIDIA:
            load, mode = ("[N/A]", "Enabled") if gpu.mig else (busy, "Disabled")
            fields["nvidia_gpus"].append(f"{bus}, {load}, {mib}, 81920, {mode}")
            fields["nvidia_processes"] += [f"{bus}, {pid}, 12000" for pid in pids]
        elif gpu.vendor == AMD:
            fields["gpu_users"] += [f"{pid} queue {kfd_id(index)} 1" for pid in pids]
            values = {"gpu_busy": busy, "gpu_used": mib << 20, "gpu_total": gpu.gib << 30}
            for name, value in values.items():
                metrics += [name, address(index), str(value)]
    return fields, metrics


# Each is a machine and its devices.
LUMI_G = (regular(1, 64, smt=2, numa=4, l3=8),
          [Gpu(n, AMD) for n in (3, 3, 1, 1, 0, 0, 2, 2)] + [Card(n) for n in (3, 1, 0, 2)])
POLARIS = regular(1, 32, smt=2, numa=4, l3=4), [Gpu(3 - n) for n in range(4)] + [Card(0), Card(2)]
DGX_A100 = (regular(2, 64, smt=2, numa=4, l3=16),
            [kind(n) for kind in (Gpu, Card) for n in (3, 3, 1, 1, 7, 7, 5, 5)])
GH200 = regular(4, 72), [Gpu(n) for n in range(4)] + [Card(n) for n in range(4)]
ONE_CARD = regular(2, 18), [Gpu(0), Gpu(0), Card(0)]
