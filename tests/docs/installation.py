"""An installed Normalis, in whose environment the snippets are tried."""

import os
import subprocess
import tempfile
from pathlib import Path


class Installation:
    def __init__(self, build, work):
        self.build = build
        self.work = work
        self.prefix = work / "prefix"
        install = ["cmake", "--install", build, "--prefix", self.prefix]
        subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
        libraries = next(self.prefix.rglob("libnormalis.a")).parent
        self.environment = os.environ | {
            "PATH": f"{self.prefix}/bin:{os.environ['PATH']}",
            "prefix": str(self.prefix),
            "CMAKE_PREFIX_PATH": str(self.prefix),
            "PKG_CONFIG_PATH": f"{libraries}/pkgconfig",
            "LIBRARY_PATH": str(libraries),
            "LD_LIBRARY_PATH": str(libraries),
            # Two mpiruns that start at once race to make one temporary folder.
            "TMPDIR": str(work),
        }

    def new_folder(self):
        return Path(tempfile.mkdtemp(dir=self.work))

    def run(self, script, folder):
        return subprocess.run(
            ["bash", "-euo", "pipefail", "-c", script],
            cwd=folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )

    def faults(self, place, script, folder):
        """Runs a shell script, and gives its output as a fault if it fails."""
        result = self.run(script, folder)
        return [f"{place}: failed\n{result.stdout}"] if result.returncode else []
