"""Made-up machines, as the files that their kernels would show."""
import hashlib
from dataclasses import dataclass, field, replace

V1 = "fpu tsc cx8 cmov mmx fxsr sse sse2 syscall lm pni ssse3 cx16 lahf_lm"
V2 = V1 + " sse4_1 sse4_2 popcnt aes pclmulqdq"
AVX = V2 + " avx xsave xsaveopt"
V3 = AVX + " avx2 fma bmi1 bmi2 f16c movbe abm rdrand fsgsbase"
ADX = V3 + " adx rdseed 3dnowprefetch clflushopt xsavec xsaves"
V4 = ADX + " clwb avx512f avx512dq avx512cd avx512bw avx512vl"
ZEN = ADX + " clwb sse4a sha_ni clzero mwaitx vaes vpclmulqdq rdpid wbnoinvd"


def mask(pus):
    bits = f"{sum(1 << pu for pu in pus):x}"
    bits = bits.zfill(-(-len(bits) // 8) * 8)
    return ",".join(bits[i:i + 8] for i in range(0, len(bits), 8)) + "\n"


def cpu_list(pus):
    runs = []
    for pu in sorted(pus):
        if runs and runs[-1][1] == pu - 1:
            runs[-1][1] = pu
        else:
            runs.append([pu, pu])
    return ",".join(str(a) if a == b else f"{a}-{b}" for a, b in runs)


def parse_list(text):
    """The numbers of a list such as "4-6,0", in its order."""
    spans = [[int(n) for n in item.split("-")] for item in text.split(",") if item]
    return [pu for span in spans for pu in range(span[0], span[-1] + 1)]


@dataclass(frozen=True)
class Core:
    pus: tuple
    socket: int
    numa: int
    l3: int
    l2: int
    l1_kib: int = 32
    label: int = None  # the kernel's core id


@dataclass(frozen=True)
class Machine:
    cores: tuple = field(repr=False)
    model: str = "Intel(R) Xeon(R) CPU E5-2680 v3 @ 2.50GHz"
    chip: tuple = ("GenuineIntel", 6, 63, 2)
    flags: str = V3
    l2_kib: int = 256
    l3_kib: int = 30720
    gib: int = 128
    offline: tuple = ()
    memory_only: tuple = ()
    platform: str = "Rack server"

    def but(self, **changes):
        return replace(self, **changes)

    @property
    def pus(self):
        return sorted(pu for core in self.cores for pu in core.pus if pu not in self.offline)

    @property
    def numa(self):
        return sorted({core.numa for core in self.cores})

    def _sharing(self, key):
        groups = {}
        for core in self.cores:
            groups.setdefault(key(core), []).extend(set(core.pus) - set(self.offline))
        return {name: mask(pus) for name, pus in groups.items()}

    def _cpuinfo(self):
        vendor, family, model, stepping = self.chip
        return "".join(
            f"processor\t: {pu}\nvendor_id\t: {vendor}\ncpu family\t: {family}\n"
            f"model\t\t: {model}\n"
            f"model name\t: {self.model}\nstepping\t: {stepping}\nflags\t\t: {self.flags}\n\n"
            for pu in self.pus
        )

    def files(self):
        cpu, node = "sys/devices/system/cpu", "sys/devices/system/node"
        files = {"proc/cpuinfo": self._cpuinfo(), f"{cpu}/online": cpu_list(self.pus) + "\n"}
        own, sockets = self._sharing(lambda c: c.pus), self._sharing(lambda c: c.socket)
        l2, l3 = self._sharing(lambda c: c.l2), self._sharing(lambda c: c.l3)
        for index, core in enumerate(self.cores):
            caches = [
                (1, "Data", core.l1_kib, own[core.pus]),
                (2, "Unified", self.l2_kib, l2[core.l2]),
                (3, "Unified", self.l3_kib, l3[core.l3]),
            ]
            for pu in core.pus:
                files[f"{cpu}/cpu{pu}/online"] = "0\n" if pu in self.offline else "1\n"
                if pu in self.offline:
                    continue
                for name, text in [
                    ("thread_siblings", own[core.pus]),
                    ("core_siblings", sockets[core.socket]),
                    ("core_id", f"{index if core.label is None else core.label}\n"),
                    ("physical_package_id", f"{core.socket}\n"),
                ]:
                    files[f"{cpu}/cpu{pu}/topology/{name}"] = text
                for n, (level, kind, kib, shared) in enumerate(c for c in caches if c[2]):
                    folder = f"{cpu}/cpu{pu}/cache/index{n}"
                    files.update(
                        {
                            f"{folder}/level": f"{level}\n",
                            f"{folder}/type": f"{kind}\n",
                            f"{folder}/size": f"{kib}K\n",
                            f"{folder}/shared_cpu_map": shared,
                        }
                    )
        numa = {**self._sharing(lambda c: c.numa), **{n: mask([]) for n in self.memory_only}}
        files[f"{node}/online"] = cpu_list(numa) + "\n"
        files.update({f"{node}/node{n}/cpumap": text for n, text in numa.items()})
        return files

    def facts(self):
        kib = self.gib << 20
        facts = {
            f"sys/devices/system/node/node{n}/meminfo": f"MemTotal: {kib // len(self.numa)} kB"
            for n in self.numa
        }
        return {
            **facts,
            "proc/meminfo": f"MemTotal: {kib} kB",
            "sys/class/dmi/id/product_name": self.platform,
            "etc/os-release": 'PRETTY_NAME="Simulated Linux 9"',
            "lib64/libc.so.6": "release version 2.34.",
        }

    def fingerprint(self):
        return "s" + hashlib.sha1(repr((self, self.cores)).encode()).hexdigest()[:16]


def regular(sockets, cores, smt=1, numa=1, l3=1, l2_cores=1, order=None, **details):
    """`cores`, `numa` and `l3` are per socket. Siblings are numbered as Linux does on x86."""
    total = sockets * cores
    order = order or range(total)
    return Machine(
        tuple(
            Core(
                tuple(order[c] + t * total for t in range(smt)),
                c // cores,
                c * numa // cores if numa else 0,
                c * l3 // cores,
                c // l2_cores,
            )
            for c in range(total)
        ),
        **details,
    )


REFERENCE = regular(
    2,
    4,
    numa=0,
    l2_cores=2,
    order=[0, 4, 2, 6, 1, 5, 3, 7],
    l2_kib=6144,
    l3_kib=0,
    model="Intel(R) Xeon(R) CPU E5450 @ 3.00GHz",
    chip=("GenuineIntel", 6, 23, 6),
    flags=V1 + " sse4_1",
    gib=16,
)
SMT = regular(2, 4, smt=2)
HASWELL = regular(2, 12)
SKYLAKE = regular(
    2,
    20,
    model="Intel(R) Xeon(R) Gold 6148 CPU @ 2.40GHz",
    flags=V4,
    gib=192,
    chip=("GenuineIntel", 6, 85, 4),
    l2_kib=1024,
    l3_kib=28160,
)
EPYC = regular(
    2,
    64,
    smt=2,
    numa=4,
    l3=8,
    model="AMD EPYC 7763 64-Core Processor",
    flags=ZEN,
    chip=("AuthenticAMD", 25, 1, 1),
    l2_kib=512,
    l3_kib=32768,
    gib=512,
)
HYBRID = Machine(
    tuple(
        [Core((2 * c, 2 * c + 1), 0, 0, 0, c, l1_kib=48) for c in range(8)]
        + [Core((16 + c,), 0, 0, 0, 8 + c // 4) for c in range(8)]
    ),
    model="12th Gen Intel(R) Core(TM) i9-12900",
    chip=("GenuineIntel", 6, 151, 2),
)
SNC = regular(2, 8, smt=2, numa=2)  # two NUMA nodes under each L3
# Socket, NUMA and core numbers with gaps, and a core that is offline.
SPARSE = Machine(
    tuple(
        Core((c, c + 8), c // 4 * 8, c // 4 * 8, c // 4, c, label=c % 4 * 3) for c in range(8)
    ),
    offline=(2, 10),
)
