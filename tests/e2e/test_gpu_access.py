"""What the probes' step and nvidia-smi are given, on the way to the GPUs."""
import probes
from harness import until
from sim.devices import Gpu
from test_device_probes import root_with, stand_in, watch
from test_srun import Slurm


def test_the_step_after_one_that_was_held_up_keeps_the_gpus(tmp_path):
    slurm = Slurm(tmp_path)
    slurm.hold_gpus("gpu:1(IDX:0)", "gpu:1(IDX:0)")
    (tmp_path / "hung").write_text("b")
    slurm.report("-j", 77, "--transport", "srun", "--timeout", 9, status=3)
    assert ["--gres=gpu:1" in call["args"] for call in slurm.calls()] == [True, True]


def test_nvidia_smi_inherits_no_file_of_the_probe(tmp_path, spawn):
    root = root_with(tmp_path, [Gpu(0)], "/dev/nvidia0")
    env = stand_in(tmp_path, f"cd {tmp_path}; ls -l /proc/$$/fd >$$; mv $$ files; exec sleep 600")
    probe = tmp_path / "probe"
    probe.write_text(f"#!/bin/sh\nexec {probes.NATIVE} 9>{tmp_path}/held-by-the-probe\n")
    probe.chmod(0o755)
    watch(spawn, root, tmp_path / "x.rt", "--probe", probe, env=env)
    until((tmp_path / "files").exists)
    assert "/held-by-the-probe" not in (tmp_path / "files").read_text()
