"""A made-up root folder for a real probe: RANKTOP_PROBE_ROOT."""
import shutil

from . import machines

PID = 5_000_000  # above any real pid, so that a probe takes none of these for its own
BOOT = "11111111-2222-3333-4444-555555555555"
COLUMNS = ("user", "nice", "system", "idle", "iowait", "irq", "softirq", "steal")


class Root:
    """Each file, and each new process, appears whole, as the kernel's do."""

    def __init__(self, folder, machine=machines.REFERENCE):
        self.folder, self.ticks, self.machine = folder, {}, None
        self.env = {"RANKTOP_PROBE_ROOT": folder}
        self.write("proc/sys/kernel/random/boot_id", BOOT + "\n")
        self.write("proc/meminfo", "MemTotal: 16777216 kB\nMemAvailable: 9000000 kB\n")
        self.write("proc/uptime", "30000000.07 1.00\n")
        self.write("proc/loadavg", "0.29 1.05 12.50 1/100 0\n")  # last pid 0: always look for more
        self.plug(machine)

    def write(self, path, content):
        file, draft = self.folder / path, self.folder / "draft"
        file.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content.encode(errors="surrogateescape"))
        draft.replace(file)

    def plug(self, machine):
        """Become this machine. /proc/stat changes last."""
        files = machine.files()
        for path in set(self.machine.files() if self.machine else ()) - set(files):
            (self.folder / path).unlink()
        for path, content in files.items():
            self.write(path, content)
        self.machine = machine
        self.count({})

    def count(self, totals):
        """Set counters of /proc/stat: {PU: {column: ticks}}."""
        for pu, columns in totals.items():
            self.ticks.setdefault(pu, {}).update(columns)
        lines = [f"cpu{pu} " + " ".join(str(self.ticks.get(pu, {}).get(c, 0)) for c in COLUMNS) +
                 " 0 0\n" for pu in self.machine.pus]
        self.write("proc/stat", "cpu  0 0 0 0 0 0 0 0 0 0\n" + "".join(lines) + "intr 0\nctxt 0\n")

    def process(self, pid, name="solver", variables=None, argv=None, cgroup="0::/\n", files=None,
                mask="0", ticks=0, waited=0, cpu=0, start=1000, parent=1, state="R", pages=256):
        """Add a single-threaded process, or change one."""
        fields = dict.fromkeys(range(3, 53), 0)
        fields.update({3: state, 4: parent, 14: ticks, 20: 1, 22: start, 23: 1 << 30, 24: pages,
                       27: 4096, 39: cpu, 51: 8192})
        stat = f"{pid} ({name}) {' '.join(map(str, fields.values()))}\n"
        known = (self.folder / f"proc/{pid}").exists()
        for path, content in {
            "environ": "".join(f"{k}={v}\0" for k, v in (variables or {}).items()),
            "cmdline": "".join(f"{word}\0" for word in argv or [name]),
            "cgroup": cgroup,
            f"task/{pid}/status": f"Name:\tx\nCpus_allowed_list:\t{mask}\n",
            f"task/{pid}/schedstat": f"{ticks * 10 ** 7} {waited * 10 ** 7} 1\n",
            f"task/{pid}/stat": stat, "stat": stat, **(files or {}),
        }.items():
            self.write(f"proc/{pid}/{path}" if known else f"new/{path}", content)
        if not known:
            (self.folder / "new").rename(self.folder / f"proc/{pid}")

    def rank(self, number, size=1, **details):
        self.process(PID + number, variables={
            "OMPI_COMM_WORLD_RANK": number, "OMPI_COMM_WORLD_SIZE": size,
            "OMPI_MCA_ess_base_jobid": 7}, **details)

    def end(self, pid):
        shutil.rmtree((self.folder / f"proc/{pid}").rename(self.folder / "ended"))
