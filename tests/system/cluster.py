"""A private Slurm."""

import os
import re
import subprocess

from bookings import moment
from keeper import Keeper


class Cluster(Keeper):
    def __init__(self, cpus=8, *settings, zone="UTC"):
        self.conf = self.keep("private-slurm", str(cpus), *settings, env=os.environ | {"TZ": zone})
        self.environment = {
            "PATH": os.environ["PATH"],
            "SLURM_CONF": self.conf,
            "TZ": "UTC",
            "SLURM_TIME_FORMAT": "%s",
        }

    def run(self, *words):
        done = subprocess.run(list(map(str, words)), capture_output=True, text=True, env=self.environment, cwd="/")
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def reserve(self, name, start, end, *settings):
        times = f"StartTime={moment(start)[:19]}", f"EndTime={moment(end)[:19]}"
        self.run("scontrol", "create", f"ReservationName={name}", f"Users={os.geteuid()}", *times, *settings)

    def submit(self, script, *options):
        return self.run("sbatch", "--parsable", "--output=/dev/null", *options, "--wrap", script)

    def show(self, what):
        lines = self.run("scontrol", "--oneliner", "show", what).splitlines()
        return [dict(re.findall(r"(\w+)=(\S*)", line)) for line in lines if "=" in line]

    def reservations(self, agreement=""):
        """Those whose name holds the id of that address."""
        return [each for each in self.show("reservations") if agreement.rpartition("/")[2] in each["ReservationName"]]

    def states(self):
        """Of every job that Slurm remembers, oldest first."""
        return self.run("squeue", "--noheader", "--states=all", "--sort=i", "--format=%T").split()
