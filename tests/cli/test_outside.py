"""Outside programs that are started for each task: their answers, failures, edits and processes."""
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import h5py
import pytest
import studies
from conftest import GRAPHSEL

PATH_DATA = {"model": "ising", "nodes": 4, "groups": 2, "samples": 30, "graph": "path",
             "overlap": 1}
ANSWER = "printf 'from,to\\nv1,v2\\n' > \"$2\"\n"
# Edges that depend on the data and on the seed.
RANDOM_ANSWER = """printf 'from,to\\nv1,v%d\\nv%d,v4\\n' $(($3 % 3 + 2)) \\
    $(($(cksum < "$1" | cut -d' ' -f1) % 3 + 1)) > "$2"\n"""
GENERATOR = """echo "$3" >> draws
awk -v seed="$3" -v n="$4" 'BEGIN { srand(seed); print "a,group,b,c"
    for (i = 0; i < n; i++) {
        a = rand() < 0.5
        print a "," (i % 2 ? "young" : "old") "," (rand() < 0.9 ? a : 1 - a) "," (rand() < 0.5)
    } }' > "$1"
printf 'from,to\\nb,a\\n' > "$2"
"""


def shell_method(folder, script, label="mine", words=(), **keys):
    (folder / f"{label}.sh").write_text(script)
    return {"label": label, **keys,
            "command": ["sh", f"{label}.sh", "{data}", "{output}", "{seed}", *words]}


def generator(folder, script=GENERATOR):
    (folder / "draw.sh").write_text(script)
    return {"model": "command", "settings": {"n": 200},
            "command": ["sh", "draw.sh", "{data}", "{truth}", "{seed}", "{n}"]}


def write(folder, *methods, **changes):
    return studies.write(folder, methods=methods, **{"data": PATH_DATA, "sweep": {}, **changes})


def values(graphsel, metric, method="mine", results="out.h5"):
    return [float(row["value"]) for row in graphsel.table(results, "replicates")
            if (row["metric"], row["method"], row["status"]) == (metric, method, "ok")]


def lines(path):
    return path.read_text().splitlines()


def test_a_program_gets_the_simulated_data_and_is_scored_as_score_would(graphsel, tmp_path):
    table = "group,from,to,probability\ng0,v1,v2,0.9\ng1,v4,v3,0.7\ng1,v1,v4,0.8\ng1,v2,v3,0.2\n"
    (tmp_path / "estimate.csv").write_text(table)
    study = write(tmp_path, shell_method(tmp_path, 'cp "$1" seen.csv; cp estimate.csv "$2"'),
                  replicates=1)
    graphsel("run", study, "-o", "out.h5")
    graphsel("simulate", study, "-o", "sets")
    assert (tmp_path / "seen.csv").read_text() == (tmp_path / "sets/data-0-0.csv").read_text()
    scored = graphsel("score", "sets/truth-0-0.csv", "estimate.csv", "--format=csv").stdout.split()
    assert len(scored) > 8
    for metric, value in (line.split(",") for line in scored[1:]):
        assert values(graphsel, metric) == [float(value)]


def test_scores_alone_give_a_ranking_and_no_selection(graphsel, tmp_path):
    script = "printf 'from,to,score\\nv1,v2,3\\nv2,v3,2\\nv3,v4,1\\n' > \"$2\""
    data = {"model": "profile", "nodes": 4, "groups": 2, "shifted": 0}
    study = write(tmp_path, shell_method(tmp_path, script), data=data)
    assert "mine" in graphsel("run", study, "-o", "out.h5").stdout
    # Five of the six pairs are edges, and two of those tie with the sixth.
    assert values(graphsel, "auc") == [0.8] * 5 and values(graphsel, "mcc") == []


def test_settings_are_swept_and_never_meet_a_shell(graphsel, tmp_path):
    hostile = ["$(touch planted); `touch planted`", "{seed} * 'é\"", "1e-3"]
    method = shell_method(tmp_path, 'echo "$4|$GRAPHSEL_word" >> words\n' + ANSWER,
                          words=["--word={word}"])
    study = write(tmp_path, method, replicates=1, sweep={"mine.word": hostile})
    graphsel("run", study, "-o", "out.h5")
    assert set(lines(tmp_path / "words")) == {f"--word={word}|{word}" for word in hostile}
    assert not (tmp_path / "planted").exists()


FAILURES = {
    "echo first >&2; echo last words >&2; exit 3": "ended with status 3: first | last words",
    "kill -SEGV $$": "ended by signal 11",
    "echo waiting >&2; sleep 60": "timed out after 1 seconds: waiting",
    "exit": "ended without writing {output}",
    "printf 'from,to\\nv1,v9\\n' > \"$2\"; exit": "malformed answer: output.csv: the vertex 'v9'",
    "seq 100000 >&2; printf '\\377\\033[1m\\n' >&2; exit 1": "99999 | 100000 | ? [1m",
}


@pytest.mark.parametrize("fault", FAILURES)
def test_a_failure_is_one_tasks_and_can_be_retried(fault, graphsel, tmp_path):
    script = f'echo "$3" >> calls\nif [ "$3" = "$(cat victim)" ]; then {fault}; fi\n' + ANSWER
    study = write(tmp_path, shell_method(tmp_path, script, timeout=1), "sl", replicates=3)
    (tmp_path / "victim").write_text("")
    graphsel("run", study, "-o", "whole.h5", "--threads=1")
    (tmp_path / "victim").write_text(lines(tmp_path / "calls")[-2])
    graphsel("run", study, "-o", "out.h5", status=1)
    [failure] = graphsel.table("out.h5", "failures")
    assert failure["replicate"] == "1" and FAILURES[fault] in failure["reason"]

    (tmp_path / "victim").write_text("")
    (tmp_path / "calls").write_text("")
    graphsel("run", study, "-o", "out.h5", status=1)
    graphsel("run", study, "-o", "out.h5", "--retry-failed")
    assert len(lines(tmp_path / "calls")) == 1
    studies.assert_same_bits(tmp_path / "whole.h5", tmp_path / "out.h5")


def test_the_protocol_as_documented_and_replies_that_break_it(graphsel, tmp_path):
    (tmp_path / "serve.py").write_text("""import os, struct
def item(name, count, values, kind=0):
    return name + struct.pack(f"=xii{len(values)}d", kind, count, *values)
def sized(body):
    return struct.pack("=i", len(body)) + body
REPLIES = {b"sound": sized(item(b"selected", 16, [0, 1] + [0] * 14)),
           b"empty": sized(b""), b"unended": sized(b"selected"), b"negative": b"\\xff" * 4,
           b"short": sized(item(b"selected", 16, [1])), b"few": sized(item(b"selected", 1, [1])),
           b"texts": sized(item(b"failure", 2 ** 31 - 1, [1], kind=1)), b"partial": b"\\x10"}
requests, replies = (open(os.environ["GRAPHSEL_CHANNEL"] + name, mode)
                     for name, mode in [("/requests", "rb"), ("/replies", "wb")])
reply = sized(b"")
while replies.write(reply) and not replies.flush() and (size := requests.read(4)):
    request = requests.read(*struct.unpack("=i", size))
    reply = REPLIES[request.partition(b"setting_values")[2][9:].partition(bytes(1))[0]]
""")
    broken = ["empty", "unended", "negative", "short", "few", "texts", "partial"]
    method = {"label": "mine", "command": [sys.executable, "-S", "serve.py"], "timeout": 1}
    study = write(tmp_path, method, replicates=1, sweep={"mine.reply": [*broken, "sound"]})
    graphsel("run", study, "-o", "out.h5", "--threads=1", status=1)
    assert [row["mine.reply"] for row in graphsel.table("out.h5", "failures")] == broken
    assert values(graphsel, "sensitivity") == [1 / 3]


@pytest.mark.parametrize("entry, message", [
    ({"command": ["no-such-program"]}, "there is no program 'no-such-program'"),
    ({"command": ["sh", "absent.sh"]}, "there is no file 'absent.sh'"),
    ({"command": "sh fit.sh"}, "command must list a program"),
    ({"command": ["./study.yaml"]}, "is not executable"),
    ({"command": ["true", "{data}"]}, "also needs {output}"),
    ({"command": ["true", "{data}", "{outptu}"]}, "did you mean {output}?"),
    ({"command": ["true", "{seed}"]}, "cannot take {seed}"),
    ({"command": ["true"]}, "ended without serving"),
    ({"command": ["true", "{data}", "{output}"], "timeuot": 1}, "did you mean 'timeout'?"),
    ({"command": ["true"], "settings": {"seed": 1}}, "choose another name"),
    ({"command": ["true"], "files": ["absent.txt"]}, "there is no file 'absent.txt'"),
    ({"command": [sys.executable, "-Sc", "import absent_module", "{data}", "{output}"]},
     "No module named 'absent_module'"),
    ({"command": [sys.executable, "-ISc", "import graphsel"]}, "pip install ./analysis"),
])
def test_a_mistake_is_reported_once_before_any_work(entry, message, graphsel, tmp_path):
    study = write(tmp_path, "sl", {"label": "mine", **entry})
    assert graphsel("run", study, "-o", "out.h5", status=2).stderr.count(message) == 1
    assert graphsel("run", study, "--plan", status=2).stderr.count(message) == 1
    assert list(tmp_path.iterdir()) == [study]


def test_a_package_that_goes_missing_stops_the_study_and_fails_no_task(graphsel, tmp_path):
    script = "[ -e gone ] && echo 'there is no package called x' >&2 && exit 1\n" + ANSWER
    study = write(tmp_path, shell_method(tmp_path, script), replicates=1)
    graphsel("run", study, "-o", "out.h5")
    (tmp_path / "gone").touch()
    message = graphsel("run", study, "-o", "out.h5", "--replicates=9", status=1).stderr
    assert message.count("no package called") == 1
    (tmp_path / "gone").unlink()
    graphsel("run", study, "-o", "out.h5", "--replicates=9")
    assert len(values(graphsel, "mcc")) == 9


@pytest.mark.parametrize("edited", ["mine.sh", "sourced.sh", "listed.txt"])
def test_an_edit_reruns_that_method_alone_and_keeps_the_old_results(edited, graphsel, tmp_path):
    (tmp_path / "sourced.sh").write_text("")
    (tmp_path / "listed.txt").write_text("")
    mine = shell_method(tmp_path, ANSWER + '. ./sourced.sh\n. ./listed.txt\n', files=["listed.txt"])
    other = shell_method(tmp_path, "echo >> calls\n" + RANDOM_ANSWER, label="other")
    study = write(tmp_path, "sl", mine, other)
    graphsel("run", study, "-o", "out.h5")
    graphsel("run", study, "-o", "0.h5", "--shard=0/2")
    before = graphsel.table("out.h5", "replicates")
    (tmp_path / "calls").unlink()

    with open(tmp_path / edited, "a") as script:
        script.write('echo v2,v3 >> "$2"\n')
    assert "out.h5.old-1" in graphsel("run", study, "-o", "out.h5").stderr
    assert not (tmp_path / "calls").exists()
    assert graphsel.table("out.h5.old-1", "replicates") == before
    assert values(graphsel, "sensitivity") == [2 / 3] * 5
    graphsel("run", study, "-o", "fresh.h5")
    studies.assert_same_bits(tmp_path / "fresh.h5", tmp_path / "out.h5")

    graphsel("run", study, "-o", "1.h5", "--shard=1/2")
    assert "scripts of mine" in graphsel("merge", "0.h5", "1.h5", "-o", "all.h5", status=2).stderr
    graphsel("run", study, "-o", "mine.sh", "--force", status=2)


def test_an_edit_during_a_run_stops_it(graphsel, tmp_path):
    script = """touch mine.sh; echo >> calls
[ "$(wc -l < calls)" = 4 ] && echo 'echo v2,v3 >> "$2"' >> mine.sh\n""" + ANSWER
    study = write(tmp_path, shell_method(tmp_path, script))
    message = graphsel("run", study, "-o", "out.h5", "--threads=1", status=1).stderr
    assert "mine.sh was edited" in message and values(graphsel, "sensitivity") == [1 / 3] * 2
    graphsel("run", study, "-o", "out.h5")
    assert values(graphsel, "sensitivity") == [2 / 3] * 5


def test_a_python_module_of_ones_own_is_watched(graphsel, tmp_path):
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools/header.py").write_text("TEXT = 'from,to'\n")
    (tmp_path / "fit.py").write_text("import sys\nfrom tools import header\n"
                                     "print(header.TEXT, file=open(sys.argv[2], 'w'))\n")
    command = [sys.executable, "-SB", "-m", "fit", "{data}", "{output}"]
    study = write(tmp_path, {"label": "mine", "command": command}, replicates=1)
    graphsel("run", study, "-o", "out.h5")
    (tmp_path / "tools/header.py").write_text("TEXT = 'from,to\\nv1,v2'\n")
    graphsel("run", study, "-o", "out.h5")
    assert values(graphsel, "sensitivity") == [1 / 3]


def test_a_results_file_runs_nothing(graphsel, tmp_path):
    study = write(tmp_path, shell_method(tmp_path, "touch ran\nprintf 'from,to\\n' > \"$2\""),
                  data=generator(tmp_path), replicates=2)
    for shard in range(2):
        graphsel("run", study, "-o", f"{shard}.h5", f"--shard={shard}/2")
    for trace in ("ran", "draws"):
        (tmp_path / trace).unlink()
    graphsel("merge", "0.h5", "1.h5", "-o", "out.h5")
    graphsel("report", "out.h5")
    graphsel("export", "out.h5", "--format=dot")
    graphsel("run", write(tmp_path, "sl"), "-o", "out.h5", status=2)
    assert not (tmp_path / "ran").exists() and not (tmp_path / "draws").exists()


def test_a_generator_runs_once_for_all_methods_and_names_the_data(graphsel, tmp_path):
    script = 'cksum < "$1" >> $0.seen; printf "from,to\\na,b\\n" > "$2"'
    study = write(tmp_path, "sl", *(shell_method(tmp_path, script, label) for label in "xy"),
                  data=generator(tmp_path), sweep={"data.n": [200, 300]})
    graphsel("run", study, "-o", "out.h5", "--threads=2")
    # The first two replicates also serve to probe the generator.
    draws = lines(tmp_path / "draws")
    assert sorted(draws.count(seed) for seed in set(draws))[:3] == [2, 2, 2]
    seen = set(lines(tmp_path / "x.sh.seen"))
    assert len(seen) == 10 and seen == set(lines(tmp_path / "y.sh.seen"))
    assert values(graphsel, "mcc", "x") == values(graphsel, "sensitivity", "sl") == [1] * 10
    assert {(row["group"], row["from"], row["to"]) for row in graphsel.table("out.h5", "edges")
            if float(row["truth"])} == {("old", "a", "b"), ("young", "a", "b")}

    for shard in range(3):
        graphsel("run", study, "-o", f"{shard}.h5", f"--shard={shard}/3")
    graphsel("merge", "0.h5", "1.h5", "2.h5", "-o", "merged.h5")
    studies.assert_same_bits(tmp_path / "out.h5", tmp_path / "merged.h5")
    generator(tmp_path, GENERATOR.replace("0.9", "0.8"))
    refusal = graphsel("run", study, "-o", "out.h5", "--replicates=6", status=2).stderr
    assert "generator's scripts" in refusal


@pytest.mark.parametrize("old, new, status, message", [
    ('seed="$3"', 'seed="$$"', 2, "again with the same seed"),
    ('seed="$3"', "seed=1", 0, "the same data for two seeds"),
    ('"," (rand() < 0.5)', '",maybe so"', 2, "data.csv: line 2: column 'c' has 'maybe so'"),
    ("echo", '[ "$GRAPHSEL_replicate" = 0 ] && exit 4\necho', 1, "1 of 5 tasks failed"),
    ('"$1"\n', '"$1"\n[ "$GRAPHSEL_replicate" = 3 ] && sed -i s/young/new/ "$1"\n', 1, "1 of 5"),
])
def test_a_faulty_generator(old, new, status, message, graphsel, tmp_path):
    study = write(tmp_path, "sl", data=generator(tmp_path, GENERATOR.replace(old, new)))
    assert message in graphsel("run", study, "-o", "out.h5", status=status).stderr


def test_time_is_the_programs_own_after_it_opens_the_data(graphsel, tmp_path):
    """The program reads its own processor clock, so the machine's load does not matter."""
    (tmp_path / "burn.py").write_text("""import sys, time
while time.process_time() < 0.3: pass
open(sys.argv[1]).close()
time.sleep(0.2)
while time.process_time() < 0.4: pass
print("from,to", file=open(sys.argv[2], "w"))
""")
    method = {"label": "mine", "command": [sys.executable, "-S", "burn.py", "{data}", "{output}"]}
    graphsel("run", write(tmp_path, method, replicates=1), "-o", "out.h5")
    assert values(graphsel, "seconds") == [pytest.approx(0.1, abs=0.08)]


def test_a_program_inherits_nothing_of_the_launcher(graphsel, tmp_path):
    """It is itself linked with MPI, and would join the job or abort it."""
    script = f"""env > environment; ls -l /proc/$$/fd > files
'{GRAPHSEL}' fit "$1" --group=group --method=sl -o "$TMPDIR/fit.h5" &&
'{GRAPHSEL}' report "$TMPDIR/fit.h5" --table=edges --format=csv > "$2"\n"""
    study = write(tmp_path, shell_method(tmp_path, script), replicates=2)
    graphsel("run", study, "-o", "out.h5", ranks=2, env={"SLURM_CPUS_PER_TASK": "8", "OWN": "kept"})
    environment = lines(tmp_path / "environment")
    assert {"OWN=kept", "OMP_NUM_THREADS=1"} <= set(environment)
    assert [line for line in environment
            if line.startswith(("OMPI_COMM", "OMPI_MCA", "PMIX_", "SLURM_CPUS"))] == []
    files = (tmp_path / "files").read_text()
    assert "/dev/null" in files and "socket:" not in files and "out.h5" not in files


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.parametrize("how, everyone", [(signal.SIGKILL, False), (signal.SIGUSR1, False),
                                           (signal.SIGTERM, True)])
def test_no_child_outlives_its_worker(how, everyone, graphsel, tmp_path):
    """With `everyone`, the program is signalled too, as under Slurm."""
    script = """if [ -e hang ]; then
    sleep 600 & plain=$!
    (setsid sleep 600 & echo $$ $PPID $plain $! > pids.tmp; mv pids.tmp pids)
    wait
fi\n""" + ANSWER
    study = write(tmp_path, shell_method(tmp_path, script), replicates=1)
    graphsel("run", study, "-o", "out.h5")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    (tmp_path / "hang").touch()
    run = studies.start(graphsel, "run", study, "-o", "out.h5", "--replicates=2",
                        env={"TMPDIR": str(scratch)})
    assert studies.wait_for(run, tmp_path / "pids") and list(scratch.iterdir())
    family = [int(pid) for pid in (tmp_path / "pids").read_text().split()]
    for pid in [*family[:2 * everyone], run.pid]:
        os.kill(pid, how)
    run.communicate(timeout=60)
    assert run.returncode == (-how if how == signal.SIGKILL else 75)
    deadline = time.monotonic() + 60
    while any(map(is_alive, family)):
        assert time.monotonic() < deadline, subprocess.getoutput("ps -ef")
        time.sleep(0.01)
    assert list(scratch.iterdir()) == []

    (tmp_path / "hang").unlink()
    graphsel("run", study, "-o", "out.h5", "--replicates=2")
    with h5py.File(tmp_path / "out.h5") as results:
        assert results["tasks/status"][:].tolist() == [[1, 1]]
