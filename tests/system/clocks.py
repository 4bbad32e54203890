"""Wall clocks for a daemon and its jobs, played by libfaketime. The monotonic clock stays true."""

import glob
import os
import time


def faked(**settings):
    [library] = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return {"LD_PRELOAD": library, "FAKETIME_DONT_FAKE_MONOTONIC": "1", "ASAN_OPTIONS": sanitizer} | settings


def clock_ahead(span):
    """The environment for it."""
    return faked(FAKETIME=f"+{span}")


class SteppedClock:
    def __init__(self, folder):
        self.file, self.offset = folder / "clock", 0
        self.environment = faked(FAKETIME_TIMESTAMP_FILE=str(self.file), FAKETIME_NO_CACHE="1")
        self.step(0)

    def step(self, seconds):
        self.offset += seconds
        draft = self.file.with_suffix(".new")
        draft.write_text(f"{self.offset:+}\n")
        draft.chmod(0o644)
        draft.replace(self.file)

    def now(self):
        return time.time() + self.offset
