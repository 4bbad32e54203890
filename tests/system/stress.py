"""The command line of scripts/stress."""

import argparse
import functools
import os
import secrets
import signal
import sys

import kills
import soak

parser = argparse.ArgumentParser(prog="scripts/stress", description="Long runs against a real daemon; WSAG_SEED repeats one's choices.")
campaigns = parser.add_subparsers(dest="campaign", required=True)
campaigns.add_parser("kills", help=kills.__doc__).add_argument("count", type=int, nargs="?", default=1000)
campaigns.add_parser("soak", help=soak.__doc__).add_argument("minutes", type=float, nargs="?", default=30)
asked = parser.parse_args()

signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the site is closed
seed = int(os.environ.get("WSAG_SEED", secrets.randbits(32)))
say = functools.partial(print, flush=True)
say(f"WSAG_SEED={seed}")
if asked.campaign == "kills":
    kills.campaign(asked.count, seed, say)
elif any(figure.grown for figure in soak.campaign(asked.minutes * 60, seed, say).values()):
    sys.exit("The site has grown.")
