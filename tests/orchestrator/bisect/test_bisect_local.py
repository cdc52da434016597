"""gridci bisect --local: the answer, whatever the history and the test are like."""

import json
import signal

import pytest
from commits import SETUP, SUITES
from harness import ROOT, eventually

PYTEST = "/usr/bin/pytest", "-p", "no:cacheprovider"


def bisect(commits, *arguments, status=0, good=0, **options):
    words = "--json", "--local", "--good", commits[good], *arguments
    process = commits.project.gridci("bisect", *words, status=status, **options)
    return {**json.loads(process.stdout), "text": process.stderr}


def counting(outside, name="count"):
    """Shell that sets N to how often it has run."""
    return f"echo >>{outside}/{name}; N=$(wc -l <{outside}/{name})"


def test_a_commit_among_64_is_found_past_a_broken_stretch(commits, project):
    commits.plant(64, culprit=43, broken=range(28, 38))
    project.write("bug", "edited")
    project.write("untracked", "")
    commits.git("add", "bug")
    state = ["status --porcelain", "rev-parse HEAD", "worktree list", "for-each-ref", "reflog"]
    before = [commits.git(*command.split()) for command in state]

    answer = bisect(commits, "--tests", "sum")
    assert (answer["outcome"], answer["first-bad"]) == ("found", commits[43])
    assert answer["range"] == [{"id": commits[43], "subject": "Change 43", "author": "A"}]
    results = commits.results(answer)
    assert (results[0], results[32], results[42], results[64]) == ("good", "skipped", "good", "bad")
    assert f"The first bad commit is {commits[43]}\n  Change 43 (A)\n  sum: " in answer["text"]
    assert "setup 'build' failed" in answer["text"]
    assert [commits.git(*command.split()) for command in state] == before


def test_a_culprit_within_a_broken_stretch_leaves_a_range(commits):
    answer = bisect(commits.plant(16, culprit=7, broken=range(6, 9)), "--tests", "sum", status=1)
    assert (answer["outcome"], answer["first-bad"]) == ("range-left", None)
    assert commits.range(answer) == [6, 7, 8, 9]


def test_without_tests_a_broken_build_is_what_is_looked_for(commits):
    commits.plant(8, culprit=99, broken=range(3, 9))
    assert bisect(commits)["first-bad"] == commits[3]
    answer = bisect(commits, "--tests", "sum", status=1)
    assert answer["outcome"] == "end-skipped" and "leave out --tests" in answer["text"]


def test_a_bad_end_that_passes_is_tried_often_and_blames_nothing(commits):
    answer = bisect(commits.plant(4, culprit=99), "--tests", "sum", status=1)
    assert (answer["outcome"], answer["range"]) == ("bad-passes", [])
    assert "failed 0 of 63 attempts" in answer["text"]


def test_a_good_end_that_fails_now_names_what_else_changed(commits, project, outside):
    project.configure({"sum": f"test ! -e {outside}/driver"}, health=False)
    commits.add(0, None)
    project.gridci("run", env={"RUNNER_NAME": "old-box"})
    commits.add(4, lambda n: {})
    (outside / "driver").touch()
    answer = bisect(commits, "--tests", "sum", status=1, env={"RUNNER_NAME": "new-box"})
    assert (answer["outcome"], len(answer["probes"])) == ("good-fails", 2)
    assert answer["differences"] == [{"name": "runner", "from": "old-box", "to": "new-box"}]
    assert "is not the cause" in answer["text"]


def test_a_test_that_fails_at_both_ends_hides_no_other(commits, project):
    project.configure({**SUITES, "old": "false", "later": "test ! -e more"}, health=False)
    commits.add(8, lambda n: {"bug": "" if n >= 3 else None, "more": "" if n >= 7 else None})
    answer = bisect(commits)
    assert answer["first-bad"] == commits[3]
    assert "failing at both ends: old" in answer["text"]
    assert "failing at the bad end: later" in answer["text"]


def test_a_failure_in_every_fifth_attempt_is_repeated_until_it_shows(commits, project, outside):
    project.configure({"race": f"{counting(outside)}; test ! -e bug || ((N % 5))"}, health=False)
    answer = bisect(commits.plant(8, culprit=3), "--tests", "race")
    assert answer["first-bad"] == commits[3]
    assert sum(p["passes"] for p in answer["probes"] if p["commit"] == commits[2]) >= 20


def test_a_test_that_always_flaked_is_not_taken_for_broken(commits, project, outside):
    project.configure({"race": f"{counting(outside)}; test ! -e bug && ((N % 8))"}, health=False)
    answer = bisect(commits.plant(16, culprit=14), "--tests", "race")
    assert answer["first-bad"] == commits[14]
    assert "flaky" in commits.results(answer).values()


def test_repeat_1_runs_each_commit_once(commits, project, outside):
    project.configure({"sum": f"{counting(outside)}; test ! -e bug"}, health=False)
    assert bisect(commits.plant(16, culprit=5), "--repeat", 1)["first-bad"] == commits[5]
    assert len((outside / "count").read_text()) == 2 + 4


def test_a_fault_of_the_machine_is_retried_and_is_no_verdict(commits, outside):
    check = f"{counting(outside)}; ((N != 3))"
    answer = bisect(commits.plant(8, culprit=7, checks=[{"run": check}]), "--tests", "sum")
    assert answer["first-bad"] == commits[7] and commits.results(answer)[4] == "good"
    assert f"Trying {commits[4][:7]} again, as the machine failed" in answer["text"]


def test_a_machine_that_stays_broken_stops_it_until_it_is_fixed(commits, outside):
    check = f"{counting(outside)}; ((N < 4)) || test -e {outside}/fixed"
    commits.plant(32, culprit=27, checks=[{"run": check}])
    answer = bisect(commits, "--machine-retries", 0, status=3)
    assert (answer["outcome"], commits.range(answer)) == ("stopped", list(range(17, 33)))
    (outside / "fixed").touch()
    answer = bisect(commits, "--machine-retries", 0)
    assert answer["first-bad"] == commits[27] and "Resuming" in answer["text"]
    assert set(commits.results(answer).values()) == {"good", "bad"}


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_it_goes_on_after_a_kill_and_tests_nothing_twice(commits, project, outside, stop):
    step = f"git rev-parse HEAD >>{outside}/seen; {counting(outside)}; ((N != 5)) || sleep 300"
    commits.plant(16, culprit=11, setup=[{"run": step}])
    (outside / "count").touch()
    (outside / "tmp").mkdir()
    words = "bisect", "--local", "--good", commits[0], "--json"
    with project.start(*words, env={"TMPDIR": outside / "tmp"}) as process:
        assert eventually(lambda: len((outside / "count").read_text()) == 5)
        assert "running already" in project.refuses(*words)
        process.send_signal(stop)
        stdout, _ = process.communicate()
    if stop == signal.SIGINT:
        assert (process.returncode, commits.range(json.loads(stdout))) == (130, [9, 10, 11, 12])
    assert eventually(lambda: not any((outside / "tmp").iterdir()))

    assert bisect(commits)["first-bad"] == commits[11]
    seen = [commits.ids.index(line) for line in (outside / "seen").read_text().split()]
    assert seen == [0, 16, 8, 12, 10, 10, 11]
    assert "Resuming" not in bisect(commits)["text"]


@pytest.mark.parametrize("interrupt", [False, True])
def test_what_setup_installs_is_the_checkouts_again_at_the_end(
    commits, project, outside, interrupt
):
    step = f"pwd -P >{outside}/installed; {counting(outside)}; ((N != 3 || {int(not interrupt)})) "
    commits.plant(4, culprit=3, setup=[{"run": step + "|| sleep 300"}])
    (outside / "count").touch()
    with project.start("bisect", "--local", "--good", commits[0]) as process:
        if interrupt:
            assert eventually(lambda: len((outside / "count").read_text()) == 3)
            process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == (130 if interrupt else 0)
    assert (outside / "installed").read_text() == f"{project.folder.resolve()}\n"
    assert commits.git("status", "--porcelain") == ""


def test_an_install_that_cannot_be_restored_is_named(commits, project):
    commits.plant(2, culprit=2, setup=[{"run": "test ! -e untracked # install"}])
    project.write("untracked", "")
    assert "may still be another commit's" in bisect(commits)["text"]


def test_a_damaged_record_starts_anew(commits, project):
    bisect(commits.plant(2, culprit=2))
    (record,) = project.folder.glob(".gridci/bisect/*/bisect.json")
    record.write_text(record.read_text().replace('"finished"', '"other"')[:200])
    assert bisect(commits)["first-bad"] == commits[2]


def merge_old_branch(commits, project, *names):
    """A branch from before commit 2, whose commits each add one of these files."""
    commits.git("checkout", "--quiet", "-b", "side", commits[1])
    side = [project.write(name, "") and commits.commit(f"Add {name}") for name in names]
    commits.git("checkout", "--quiet", "main")
    commits.git("merge", "--quiet", "--no-edit", "side")
    merge = commits.git("rev-parse", "HEAD")
    commits.commit("Afterwards")
    return side, merge


def test_a_culprit_on_a_merged_branch_is_found_there(commits, project):
    side, merge = merge_old_branch(commits.plant(6, culprit=99), project, "a", "bug", "c", "d")
    answer = bisect(commits, good=2)
    assert (answer["first-bad"], answer["merged-by"]) == (side[1], merge)


def test_a_merge_of_two_sound_branches_can_be_the_culprit(commits, project):
    project.configure({"sum": "! test -e a -a -e b"}, health=False)
    commits.add(6, lambda n: {"b": "" if n >= 4 else None})
    _, merge = merge_old_branch(commits, project, "a", "c")
    assert bisect(commits, good=2)["first-bad"] == merge


def test_a_branch_that_only_lacks_an_old_fix_is_not_blamed(commits, project):
    project.configure(SUITES, health=False)
    commits.add(4, lambda n: {"bug": "" if n < 2 else None})
    merge_old_branch(commits, project, *"abcdefgh")
    project.write("bug", "")
    culprit = commits.commit("Bring it back")
    assert bisect(commits, good=2)["first-bad"] == culprit


def test_a_good_end_on_another_branch_gives_way_to_the_merge_base(commits, project):
    commits.plant(6, culprit=4).git("checkout", "--quiet", "-b", "side", commits[1])
    commits.commit("Aside")
    answer = project.json("bisect", "--local", "--good", "side", "--bad", "main")
    assert (answer["good"], answer["first-bad"]) == (commits[1], commits[4])


def test_commits_from_before_the_project_file_use_todays(commits, project):
    commits.add(8, lambda n: {"sub/bug": "" if n >= 6 else None})
    project.write("sub/gridci.yml", "device: cpu\nsuites: [{name: sum, run: test ! -e bug}]\n")
    assert bisect(commits, cwd=project / "sub")["first-bad"] == commits[6]


def python_files(number):
    """From 3 to 5 the package cannot be imported. Commit 7 changes one digit."""
    body = "def (" if 3 <= number <= 5 else f"ANSWER = {5 if number >= 7 else 4}"
    test = "import mathy\ndef test_sum(): assert mathy.ANSWER == 4\n"
    return {"src/mathy/__init__.py": body, "tests/test_sum.py": test}


def test_a_pytest_command_skips_commits_whose_tests_do_not_load(commits):
    commits.add(7, python_files)
    answer = bisect(commits, "--repeat", 1, "--", *PYTEST, good=2, env={"PYTHONPATH": "src"})
    assert answer["first-bad"] == commits[7] and "skipped" in commits.results(answer).values()


def test_tests_that_do_not_load_at_the_bad_end_are_what_is_looked_for(commits):
    commits.add(4, python_files)
    answer = bisect(commits, "--", *PYTEST, good=2, env={"PYTHONPATH": "src"})
    assert answer["first-bad"] == commits[3]


def bisect_module(commits, tests):
    commits.add(8, lambda n: {"test_it.py": "def test_other(): pass\n" + tests(n)})
    return lambda status=0: bisect(commits, "--repeat", 1, "--", *PYTEST, good=1, status=status)


def test_a_renamed_test_is_followed_to_its_old_name(commits):
    answer = bisect_module(commits, lambda n: f"def test_{'ab'[n > 6]}(): assert {n} < 3")()
    assert answer["first-bad"] == commits[3] and "may" not in answer["text"]


def test_a_commit_that_may_have_the_test_under_another_name_is_not_good(commits):
    body = "def test_a(): assert {} < 3", "def test_b(): raise KeyError({})"
    answer = bisect_module(commits, lambda n: body[n > 6].format(n))(status=1)
    assert commits.range(answer) == [3, 4, 5, 6, 7]


def test_a_test_that_never_passed_is_said_to_be_new(commits):
    answer = bisect_module(commits, lambda n: "def test_a(): assert False" * (n > 4))()
    assert answer["first-bad"] == commits[5] and "test_a is new here" in answer["text"]


def test_an_earlier_bug_that_fails_differently_is_named_as_such(commits):
    body = "pass", "None.x", "None.x", "None.x", "None.x", "pass", "pass", "assert 4 == 5"
    answer = bisect_module(commits, lambda n: f"def test_a(): {body[n - 1]}")()
    assert answer["first-bad"] == commits[2] and "later bug: assert 4 == 5" in answer["text"]


@pytest.mark.parametrize("script", [None, "exit 125", "no-such-program"])
def test_a_commit_whose_script_cannot_run_is_skipped(commits, script):
    commits.add(8, lambda n: {"t.sh": script if 2 <= n <= 5 else f"test {n} -lt 7"})
    assert bisect(commits, "--", "sh", "t.sh", good=1)["first-bad"] == commits[7]


def test_a_command_that_is_not_found_does_not_clear_the_code(commits):
    answer = bisect(commits.plant(2, culprit=2), "--", "no-such-program", status=1)
    assert answer["outcome"] == "end-skipped"


def test_an_editable_install_of_the_checkout_does_not_stand_in_for_each_commit(
    commits, project, outside
):
    commits.add(9, python_files)
    site = outside / "lib/python3/site-packages"
    site.mkdir(parents=True)
    (site / "mathy.pth").write_text(f"{project / 'src'}\n")
    run = f"import site; site.addsitedir('{site}'); import mathy; assert mathy.ANSWER == 4"
    answer = bisect(commits, "--device", "cpu", "--", "/usr/bin/python3", "-c", run, good=6)
    assert answer["first-bad"] == commits[7]


def test_an_installed_copy_is_named_and_the_code_not_cleared(commits, project, outside):
    commits.add(9, python_files)
    site = outside / "lib/python3/site-packages"
    (site / "mathy").mkdir(parents=True)
    (site / "mathy/__init__.py").write_text("ANSWER = 5")
    words = "bisect", "--local", "--json", "--good", commits[6], "--", *PYTEST
    message = project.refuses(*words, env={"PYTHONPATH": site})
    assert f"{site}/mathy/__init__.py" in message and "not the cause" not in message


def test_an_installed_script_is_named_and_the_code_not_cleared(commits, project, outside):
    commits.add(9, python_files)
    (outside / "check.sh").write_text("exit 1")
    project.write("build/install_manifest.txt", f"{outside}/check.sh")
    words = "bisect", "--local", "--json", "--good", commits[6], "--", "sh", outside / "check.sh"
    assert f"{outside}/check.sh" in project.refuses(*words)


def test_a_file_that_git_lacks_does_not_clear_the_code(commits, project):
    commits.plant(2, culprit=2, setup=[{"run": ". ./untracked"}])
    project.write("untracked", "")
    answer = bisect(commits, status=1)
    assert answer["outcome"] == "end-skipped" and "git does not track" in answer["text"]


def test_a_kernel_that_does_not_compile_is_skipped(commits, project):
    samples = ROOT / "tests/runners/kernels/samples"
    kernel = (samples / "scale.cu").read_text()
    project.write("scale.cu", kernel)
    project.write("scale_test.c", (samples / "scale_test.c").read_text())
    versions = kernel, "not CUDA", kernel, kernel.replace("factor *", "factor +")
    commits.add(4, lambda n: {"scale.cu": versions[n - 1]})
    answer = bisect(commits, "--device", "cpu", "--", "scale_test.c")
    assert (answer["first-bad"], commits.results(answer)[2]) == (commits[4], "skipped")


@pytest.mark.parametrize(
    "words, message",
    [
        ("--good HEAD", "are the same commit"),
        ("--good HEAD --bad HEAD~2", "must be the older"),
        ("--good v9", "no branch, tag or commit 'v9'"),
        ("--tests sum", "give --good COMMIT: there is no history"),
        ("--good HEAD~2 --cell b200", "no cell is named 'b200'"),
        ("--good HEAD~2 --jobs 2", "cannot go with --local"),
        ("--good HEAD~2 --repeat 0", "--repeat"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(commits, project, words, message):
    commits.plant(2, culprit=2, setup=SETUP)
    assert message in project.refuses("bisect", "--local", *words.split())


def test_a_shallow_clone_is_told_to_fetch_the_rest(commits, project, outside):
    commits.plant(8, culprit=7).git(
        "clone", "--quiet", "--depth=2", f"file://{project.folder}", outside
    )
    assert "--unshallow" in project.refuses("bisect", "--local", "--good", commits[0], cwd=outside)


def test_given_only_a_test_the_history_has_the_cell_and_the_range(commits, project):
    suites = {"sum": "test ${{ matrix.gpu }} = a || test ! -e bug", "other": "true"}
    project.configure(suites, matrix={"gpu": ["a", "b"]}, name="${{ matrix.gpu }}", health=False)
    for count, status in (2, 0), (2, 0), (6, 1), (2, 1):
        commits.plant(count, culprit=7)
        project.gridci("run", status=status)
    answer = project.json("bisect", "--local", "--tests", "s*")
    assert (answer["cell"], answer["good"], answer["bad"]) == ("b", commits[4], commits[10])
    assert answer["first-bad"] == commits[7]
    assert "no such test that once passed" in project.refuses(
        "bisect", "--local", "--tests", "other"
    )
