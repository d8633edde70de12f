"""Where launchers put ranks for given flags, and where OpenMP then puts their threads."""
import re

from .machines import cpu_list, parse_list
from .nodes import MPI, Process, Thread

GOMP = "/usr/lib/libgomp.so.1"


class Refused(Exception):
    """The launcher would not start the job."""


def identity(launcher, rank, size, job):
    return {
        "openmpi4": {"OMPI_COMM_WORLD_RANK": rank, "OMPI_COMM_WORLD_SIZE": size,
                     "OMPI_MCA_ess_base_jobid": job},
        "openmpi5": {"OMPI_COMM_WORLD_RANK": rank, "OMPI_COMM_WORLD_SIZE": size,
                     "PMIX_NAMESPACE": f"prterun-n-{job}@1"},
        "hydra": {"PMI_RANK": rank, "PMI_SIZE": size, "MPI_LOCALRANKID": rank},
        "srun": {"SLURM_PROCID": rank, "SLURM_JOB_ID": job, "SLURM_STEP_ID": 0,
                 "SLURM_STEP_NUM_TASKS": size},
    }[launcher]


def take(cores, count):
    if len(cores) < count:
        raise Refused("too few cores")
    return [pu for _ in range(count) for pu in cores.pop(0)]


def named_masks(flags, cores, ranks):
    if found := re.search(r"--cpu-set (\S+)|pe-list=([\d,]+)$", flags):
        return [[pu for n in parse_list(found[1] or found[2]) for pu in cores[n]]] * ranks
    if found := re.search(r"--cpu-list (\S+)", flags):
        return [[pu] for n in sorted(parse_list(found[1])) for pu in cores[n]][:ranks]
    if found := re.search(r"pe-list=([\d,]+):ordered", flags):
        return [cores[n] for n in parse_list(found[1])]
    if found := re.search(r"user:(\S+)", flags):
        return [[int(pu) for pu in mask.split("+")] for mask in found[1].split(",")]
    return None


def masks(flags, sockets, ranks):
    """`sockets` has the job's cores by socket, each a list of PUs. Returns each rank's PUs."""
    sockets = [list(cores) for cores in sockets if cores]
    cores = [core for socket in sockets for core in socket]
    if "none" in flags:
        return [sum(cores, [])] * ranks
    if named := named_masks(flags, cores, ranks):
        return named
    if "bind-to socket" in flags:
        return [sum(sockets[rank % len(sockets)], []) for rank in range(ranks)]
    width = re.search(r"(?:PE=|-bind-to core:|-c )(\d+)", flags)
    width = int(width[1]) if width else 1
    if step := re.search(r"-map-by core:(\d+)", flags):
        return [take(cores[rank * int(step[1]):], width) for rank in range(ranks)]
    if not re.search(r"socket|package|:cyclic", flags):
        return [take(cores, width) for _ in range(ranks)]
    turns = [rank % len(sockets) for rank in range(ranks)]
    if "fill" in flags or ("package" in flags and "--rank-by" not in flags):
        turns.sort()
    return [take(sockets[turn], width) for turn in turns]


def thread_masks(mask, cores, variables):
    count = int(variables.get("OMP_NUM_THREADS") or len(mask))
    places = [own for core in cores if (own := [pu for pu in core if pu in mask])]
    if "GOMP_CPU_AFFINITY" in variables:
        pus = parse_list(variables["GOMP_CPU_AFFINITY"])
        return [[pus[n % len(pus)]] for n in range(count)]
    if variables.get("OMP_PLACES") == "threads":
        places = [[pu] for place in places for pu in place]
    if variables.get("OMP_PROC_BIND") == "master":
        return [places[0]] * count
    if "OMP_PROC_BIND" in variables:
        return [places[n * len(places) // count if count > len(places) else n]
                for n in range(count)]
    return [mask] * count


def start(launcher, flags, variables, sockets, ranks, job=7, **details):
    """The processes of a busy MPI+OpenMP job."""
    cores = [core for socket in sockets for core in socket]
    proxy = Process(100 * job, None, "hydra_pmi_proxy", options=[f"--control-port=n:{job}"])
    processes = [proxy] if launcher == "hydra" else []
    for rank, mask in enumerate(masks(flags, sockets, ranks)):
        threads = [Thread(cpu_list(own)) for own in thread_masks(mask, cores, variables)]
        processes.append(Process(
            100 * job + 1 + rank, cpu_list(mask), parent=proxy.pid, threads=threads,
            libraries=[MPI, GOMP], variables={**identity(launcher, rank, ranks, job), **variables},
            **details))
    return processes
