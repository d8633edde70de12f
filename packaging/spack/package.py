"""A Spack recipe. docs/installing.md says how to use it."""
import os

from spack_repo.builtin.build_systems.autotools import AutotoolsPackage

from spack.package import depends_on, license, variant, version


class Ranktop(AutotoolsPackage):
    """Says whether a job on a cluster is fine, slow or hung, and shows where its ranks are."""

    # The archive of `make dist`, from the working directory or a mirror.
    url = f"file://{os.getcwd()}/ranktop-0.1.0.tar.gz"
    manual_download = True

    license("MIT")

    version("0.1.0")

    variant("binary-check", default=True, description="Check whether a program runs on the nodes")
    variant("stacks", default=True, description="Show where ranks are in their code")

    depends_on("c", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("hwloc@2.2:")
    depends_on("jansson@2.11:")
    depends_on("libssh@0.9:")
    depends_on("ncurses@6.1:")
    depends_on("zlib-api")
    depends_on("elfutils@0.176:", when="+binary-check")
    depends_on("elfutils@0.176:", when="+stacks")
    depends_on("zydis@4", when="+binary-check")

    def configure_args(self) -> list:
        # Spack's compiler wrapper adds the flags of one CPU, but the probe must run on every node.
        return [*self.enable_or_disable("binary-check"), *self.enable_or_disable("stacks"),
                f"PROBE_CC={self.compiler.cc}"]
