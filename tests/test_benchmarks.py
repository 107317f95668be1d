"""The benchmark runs, checks values and does its sums right. Nothing here depends on a timing."""

import json
import os
import signal
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.__main__ import main
from benchmarks.contenders import OURS, AclCy, Contender
from benchmarks.families import FAMILIES
from benchmarks.problem import Array, Problem
from benchmarks.race import Race
from benchmarks.results import Outcome, Results, Row, mean_speedup
from benchmarks.sweep import SWEEP
from benchmarks.targets import verdicts
from benchmarks.trial import WRONG, Trial, write_fixture

NEGATE = Problem({"x": Array((9,), "int32")}, traffic=72, call="", peers={"numpy": ["-x"]})
BRIEF = ["--rounds", "1", "--memory-mib", "2"]


@pytest.mark.parametrize("table", [FAMILIES, SWEEP], ids=["cases", "sweep"])
def test_acl_cy_and_numpy_agree_on_every_case(table, tmp_path, rng):
    contenders = AclCy(threads=None), Contender(threads=None)
    for family, cases in table.items():
        for case in cases:
            problem, folder = case.at(None, rng), tmp_path / f"{family} {case.name}"
            write_fixture(problem, folder, rng)
            for contender in contenders:
                trial = Trial(contender, problem, folder)
                assert trial.stopwatches, (contender.name, folder.name, trial.faults)
                assert contender.name != OURS or not trial.faults, (folder.name, trial.faults)


def test_every_case_takes_the_size_asked_for_and_its_shapes_from_the_seed():
    for cases in FAMILIES.values():
        for case in cases:
            first, again, other = (case.at(1 << 27, np.random.default_rng(n)) for n in (1, 1, 2))
            assert first.describe() == again.describe() != other.describe(), case.name
            assert 0.9 < first.traffic / (1 << 27) < 1.3, case.name


def test_a_run_writes_results_from_which_it_can_be_redrawn(tmp_path, capsys):
    chosen = ["-k", "^cast f32 to f16|^gather f32 rows of 3", "--peers", "numpy"]
    assert main([*chosen, *BRIEF, "--output", str(tmp_path / "run")]) == 0
    assert "f32 rows of 3" in capsys.readouterr().out
    results = Results.load(tmp_path / "run.json")
    assert [row.size for row in results.rows] == ["tiny", "cache", "memory"] * 2
    assert all(set(row.outcomes[OURS].samples) == {"call", "out=", "class"} for row in results.rows)
    assert all(verdict.met is not None for verdict in verdicts(results))
    assert (tmp_path / "run.png").read_bytes().startswith(b"\x89PNG")

    redraw = ["--redraw", str(tmp_path / "run.json"), "--chart", "svg"]
    assert main([*redraw, "--output", str(tmp_path / "again")]) == 0
    assert (tmp_path / "again.md").read_bytes() == (tmp_path / "run.md").read_bytes()
    assert b"<svg" in (tmp_path / "again.svg").read_bytes()


@pytest.mark.opencl
def test_a_run_on_the_device_is_right_and_measures_its_limits(tmp_path):
    chosen = ["--device", "opencl", "--quick", "--sizes", "tiny", "--peers"]
    assert main([*chosen, *BRIEF, "--output", str(tmp_path / "run")]) == 0
    results = Results.load(tmp_path / "run.json")
    assert results.bandwidth
    assert results.upload.speedup("copy")


def test_a_peer_that_is_wrong_or_raises_or_crashes_is_reported_and_the_race_goes_on(tmp_path, rng):
    write_fixture(NEGATE, tmp_path / "negate", rng)

    def attempt(*spellings):
        problem = replace(NEGATE, peers={"numpy": spellings})
        outcomes = race.check(["numpy"], problem, tmp_path / "negate", at_once=False)
        race.time(outcomes, rounds=2, duration=1e-4)
        return outcomes["numpy"]

    with closing(Race([Contender], threads=1)) as race:
        race.greet()
        crashed = attempt(f"__import__('signal').raise_signal({signal.SIGKILL:d})")
        assert crashed == Outcome(faults={"process": "crashed with status -9"})

        outcome = attempt("-x", "x", "(-x).view('u4')", "-x[None]", "1 // 0")
        assert [(label, len(times)) for label, times in outcome.samples.items()] == [("-x", 2)]
        assert outcome.faults.pop("1 // 0").startswith("ZeroDivisionError")
        assert outcome.faults == dict.fromkeys(["x", "(-x).view('u4')", "-x[None]"], WRONG)

        _, status = os.waitpid(race.workers["numpy"].process.pid, os.WUNTRACED)
        assert os.WIFSTOPPED(status)


def test_the_mean_is_over_the_fastest_peer_and_weighs_the_sizes_evenly():
    def row(size, fastest):
        outcomes = {
            OURS: Outcome({"call": [9.0, 1.0, 0.5], "out=": [0.1]}),
            "numpy": Outcome({"slow": [99.0], "fast": [fastest]}),
            "torch": Outcome({"only": [50.0]}),
            "opencv": Outcome(faults={"only": WRONG}),
        }
        return Row("cast", "case", size, "", 1, False, outcomes)

    assert mean_speedup([row("tiny", 8.0)] * 5 + [row("memory", 2.0)]) == pytest.approx(4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-k", "no such case"], "no case matches"),
        (["-k", "("], "not a regular expression"),
        (["--threads", "0"], "must be at least 1"),
        (["--redraw", "newer.json"], "format version"),
    ],
)
def test_bad_options_are_explained(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "newer.json").write_text(json.dumps({"version": 1000}))
    with pytest.raises(SystemExit):
        main(arguments)
    assert message in capsys.readouterr().err
