"""Runs commands, and times them without adding to their time."""

import contextlib
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

Command = Sequence[str | Path]
Environment = Mapping[str, str]


class BenchError(Exception):
    """The run cannot go on. The message says why, and what to do."""


def program(name: str) -> str:
    """The full path of a program, so that no tool spends measured time searching for it."""
    path = shutil.which(name)
    if path is None:
        raise BenchError(f"{name} is not on PATH. Install it and run again.")
    return path


def shell_words(command: Command) -> str:
    return shlex.join(map(str, command))


def _failure(command: Command, status: int, messages: str) -> BenchError:
    return BenchError(f"{shell_words(command)} ended with status {status}:\n{messages[-3000:]}")


def output(command: Command, cwd: Path | None = None, env: Environment | None = None) -> str:
    """The standard output of a command that must succeed."""
    done = subprocess.run(
        command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, errors="replace"
    )
    if done.returncode != 0:
        raise _failure(command, done.returncode, done.stdout + done.stderr)
    return done.stdout


def timed(command: Command, cwd: Path, env: Environment) -> float:
    return timed_output(command, cwd, env)[0]


def timed_output(command: Command, cwd: Path, env: Environment) -> tuple[float, str]:
    """The wall time in seconds of a command that must succeed, and its stdout and stderr.

    A hit takes about a millisecond, so only posix_spawn and wait lie between the two readings of
    the clock. It changes this process's directory, and so is not for threads. Any other child that
    ends meanwhile is reaped too: a command that waits for an adopted server's end needs that.
    """
    argv = [os.fsencode(word) for word in command]
    variables = {os.fsencode(name): os.fsencode(value) for name, value in env.items()}
    with contextlib.chdir(cwd), tempfile.TemporaryFile() as log, Path(os.devnull).open() as null:
        streams = [(os.POSIX_SPAWN_DUP2, f.fileno(), n) for n, f in enumerate((null, log, log))]
        start = time.perf_counter()
        pid = os.posix_spawn(argv[0], argv, variables, file_actions=streams)
        while (ended := os.wait())[0] != pid:
            pass
        seconds = time.perf_counter() - start
        log.seek(0)
        messages = log.read().decode(errors="replace")
    if ended[1] != 0:
        raise _failure(command, os.waitstatus_to_exitcode(ended[1]), messages)
    return seconds, messages
