"""The scripts that keep a private Slurm or PostgreSQL for as long as their input is open."""

import subprocess

from standards import SOURCE


class Keeper:
    def keep(self, script, *arguments, **options):
        """Returns where the server is."""
        command = [SOURCE / "scripts" / script, *arguments]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, **options)
        place = self.process.stdout.readline().strip()
        assert place, f"{script} did not start"
        return place

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate(timeout=120)

    def tell(self, word):
        print(word, file=self.process.stdin, flush=True)
        assert self.process.stdout.readline().strip() == word
