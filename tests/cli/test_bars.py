import io
import re
import sys
import threading
import time

import pytest
from toy_language import sentence_pairs, write_tsv

from tinkuy.cli import bars
from tinkuy.cli.common import say
from tinkuy.progress import as_job, job


class Terminal(io.StringIO):
    def isatty(self):
        return True


def run_until(stream, pattern, monkeypatch, name="Sowing"):
    """What a job that is half done writes, until it has written this."""
    monkeypatch.setattr(sys, "stderr", stream)
    for pause in ("_SECONDS_BEFORE_BAR", "_SECONDS_BETWEEN_DRAWINGS", "_SECONDS_BETWEEN_LINES"):
        monkeypatch.setattr(bars, pause, 0.01)
    with bars.showing_jobs(), job(name) as done:
        done(0.5)
        for _ in range(3000):
            if re.search(pattern, stream.getvalue()):
                break
            time.sleep(0.01)
        say("A line.")
    assert re.search(pattern, stream.getvalue())
    return stream.getvalue()


def test_a_terminal_gets_a_bar_that_keeps_out_of_the_way(monkeypatch):
    written = run_until(Terminal(), r"\rSowing:  50% \|.*\| \d\d:\d\d so far, \d\d:\d\d left", monkeypatch)
    assert re.search(r"\r +\rA line\.\n", written) and re.search(r"\r +\r\Z", written)


def test_an_error_takes_down_the_bar_of_an_unfinished_job(monkeypatch):
    monkeypatch.setattr(sys, "stderr", Terminal())
    threads = threading.active_count()
    with pytest.raises(KeyError), bars.showing_jobs():
        unfinished = as_job("Sowing", "abc")
        raise KeyError(next(unfinished))
    assert not [thread for thread in threading.enumerate()[threads:] if "draw_bar" in thread.name]


def test_a_log_gets_plain_lines(monkeypatch):
    written = run_until(io.StringIO(), r"Sowing: 50%, about \d\d:\d\d left\n", monkeypatch)
    assert "\r" not in written and "\x1b" not in written


def test_a_file_name_cannot_command_the_terminal(monkeypatch):
    assert "\x1b" not in run_until(io.StringIO(), r"2J\.txt: 50%", monkeypatch, name="\x1b[2J.txt")


@pytest.mark.parametrize("stream", [Terminal, io.StringIO])
def test_a_short_job_and_one_outside_a_command_show_nothing(stream, monkeypatch):
    monkeypatch.setattr(sys, "stderr", written := stream())
    monkeypatch.setattr(bars, "_SECONDS_BEFORE_BAR", 600)
    with bars.showing_jobs():
        assert list(as_job("Sowing", "abc")) == list("abc")
    monkeypatch.setattr(bars, "_SECONDS_BEFORE_BAR", 0)
    assert list(as_job("Sowing", "abc")) == list("abc") and not written.getvalue()


def test_commands_report_their_shares(command, tmp_path, monkeypatch):
    shares = {}
    monkeypatch.setattr(bars, "_shown", lambda name: bars.nullcontext(shares.setdefault(name, []).append))
    corpus = write_tsv(tmp_path / "pairs.tsv", pairs := sentence_pairs(200))
    (tmp_path / "text.txt").write_text("\n".join([source for source, _ in pairs] * 41), "utf-8")
    languages = "--from", "es", "--to", "toy"
    command("check", corpus, *languages)
    command("train", corpus, *languages, "--engine", "word", "-o", tmp_path / "model")
    command("translate", tmp_path / "model", tmp_path / "text.txt", "--fast")
    assert shares["Translating"][-1] == 1
    for name in ("Checking", "Training", "text.txt"):
        assert shares[name] == sorted(shares[name]) and 0.7 < shares[name][-1] <= 1, name
