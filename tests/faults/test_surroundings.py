"""The command as a process: signals, pipes, locales and the network."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from toy_language import sentence_pairs, write_tsv

from tinkuy.text.word_counts import SourceWordCounts

TINKUY = [sys.executable, "-m", "tinkuy"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals or devices")


def hear_ctrl_c():
    """A shell's background job ignores it, and so would that job's children."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_in_the_kernels_is_quiet_and_keeps_the_earlier_output(toy_model, toy_pairs, tmp_path, number):
    (tmp_path / "in.txt").write_text("".join(f"{source}\n" for source, _ in toy_pairs[1]) * 2000, "utf-8")
    (output := tmp_path / "out.txt").write_bytes(b"earlier")
    arguments = [*TINKUY, "translate", toy_model, tmp_path / "in.txt", "-o", output, "--fast"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, preexec_fn=hear_ctrl_c) as process:
        while process.poll() is None and not any(path.stat().st_size for path in tmp_path.glob(".*.partial")):
            time.sleep(0.02)
        process.send_signal(number)
        assert (process.stderr.read(), process.wait()) == (b"", 128 + number)
    assert (output.read_bytes(), len(list(tmp_path.iterdir()))) == (b"earlier", 2)


def test_an_interrupt_that_python_drops_is_raised_again():
    code = """
import signal, time
from tinkuy.cli.interrupts import Interrupts
class Finalised:
    def __del__(self): signal.raise_signal(signal.SIGTERM)
with Interrupts():
    Finalised()
    for _ in range(2000): time.sleep(0.01)
    print("went on", flush=True)
"""
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True)
    assert (ended.returncode, ended.stdout, ended.stderr) == (128 + signal.SIGTERM, b"", b"")


@posix
def test_help_into_a_closed_pipe_is_quiet():
    reading, writing = os.pipe()
    os.close(reading)
    ended = subprocess.run(
        [*TINKUY, "--help"], stdout=writing, stderr=subprocess.PIPE, env=os.environ | {"PYTHONUNBUFFERED": ""}
    )
    os.close(writing)
    assert (ended.returncode, ended.stderr) == (141, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full device")
def test_output_to_a_full_disk_gets_one_message(toy_model):
    with Path("/dev/full").open("wb") as full:
        ended = subprocess.run([*TINKUY, "info", toy_model], stdout=full, stderr=subprocess.PIPE)
    assert (ended.returncode, ended.stderr.splitlines()) == (1, [b"tinkuy: cannot go on: No space left on device."])


@posix
def test_a_stalled_request_does_not_hold_the_server_at_ctrl_c(toy_model):
    with subprocess.Popen(
        [*TINKUY, "serve", toy_model, "--port=0"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=hear_ctrl_c,
    ) as process:
        address = ("127.0.0.1", int(process.stdout.readline().rpartition(b":")[2].strip(b"/\n")))
        request = (
            b"POST /translate HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 9\r\n"
        )
        with socket.create_connection(address) as dropped, socket.create_connection(address) as stalled:
            for connection in (dropped, stalled):
                connection.sendall(request + b"Expect: 100-continue\r\n\r\n")
                assert connection.recv(99).startswith(b"HTTP/1.1 100")
            dropped.close()
            process.send_signal(signal.SIGINT)
            messages = process.communicate(timeout=60)[1]
    assert (process.returncode, messages.splitlines()[-1][-20:]) == (130, b"Stop it with Ctrl+C.")


def test_words_are_compared_by_their_letters_and_never_as_paths():
    vocabulary = SourceWordCounts({"a:b": 1, "comemos": 1}, {})
    assert [vocabulary.longest_shared_start(word) for word in ("comeremos", "b:a", "/")] == [4, 0, 0]


# Runs commands in one process, in which any use of the network or of fork is fatal.
WATCHED = """
import os, sys
from tinkuy.cli import main
def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto", "os.fork"):
        os._exit(99)
sys.addaudithook(watch)
one = main.main
main.main = lambda: max(one(each.split()) for each in sys.argv[1:])
main.run()
"""


def test_the_main_job_needs_no_network_no_fork_and_no_utf8_locale(tmp_path):
    write_tsv(tmp_path / "año.tsv", sentence_pairs(80), ("Español", "Ñuu"))
    write_tsv(tmp_path / "nli.tsv", [("Allqu ọ̀rẹ́ta qhawan.", "Allqu qhawan.")], ("premise", "hypothesis"))
    commands = [
        "train año.tsv --from es --to ñuu -o ñ --engine word --terms José",
        "info ñ",
        "check año.tsv --from es --to ñuu",
        "translate ñ año.tsv --column Español -o ü.csv",
        "evaluate ñ --on año.tsv --keep-seen --report ü.html",
        "nli train --translator ñ -o nli",
        "nli predict nli nli.tsv --explain",
        "translate ñ --to ñuu",
    ]
    source, target = next(pair for pair in sentence_pairs(80) if "vecino" in pair[0])
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "cp1252"}
    ended = subprocess.run(
        [sys.executable, "-X", "warn_default_encoding", "-c", WATCHED, *commands],
        input=source.encode(),
        capture_output=True,
        cwd=tmp_path,
        env=os.environ | locale,
    )
    assert ended.returncode == 0, ended.stderr.decode()
    assert "José" in ended.stdout.decode() and ended.stdout.decode().splitlines()[-1] == target
    assert target in (tmp_path / "ü.csv").read_text("utf-8-sig")
    assert not [
        line for line in ended.stderr.decode().splitlines() if "EncodingWarning" in line and "site-packages" not in line
    ]
