"""Picks the subcommand, and turns bad input into one message."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from traffic_perception.errors import InputError, describe

COMMANDS = {
    "run": "Read a bag, a video or images, and print the decisions.",
    "classify": "Read crops of lights or signs.",
    "evaluate": "Score drives or data sets against their labels.",
    "train": "Fine-tune a model on your data, or train one from scratch.",
    "explain": "Draw what the models see in an image.",
    "bench": "Time the pipeline, beside another model if you like.",
    "demo": "Drive the simulated car.",
}


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")  # its failures reach us as results, and we name them
    parser = argparse.ArgumentParser("traffic-perception", epilog="Exit status: 0 fine, 1 a gate failed, 2 bad input.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if arguments and arguments[0] == name:  # the others' imports would slow the start
            module = import_module(f"traffic_perception.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(execute=module.execute)
    options = parser.parse_args(arguments)
    try:
        return int(options.execute(options))
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (InputError, OSError) as error:
        print(f"error: {describe(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130
