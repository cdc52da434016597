"""gridci exec, --no-setup, --container, and a command in a cell's environment."""

import json
import os
import pty
import signal
import subprocess
import sys

import pytest
from harness import ROOT, eventually, is_gone

SETUP = 'echo ran >>setups; echo "TOOL=from-setup" >>"$GITHUB_ENV"; echo chatter'
SHOW = "sh", "-c", 'echo "$DTYPE $TOOL $VENV"'


@pytest.fixture
def cells(project):
    def configure(suites=None, **keys):
        defaults = {
            "matrix": {"dtype": ["f16", "f32"]},
            "name": "${{ matrix.dtype }}",
            "env": {"DTYPE": "${{ matrix.dtype }}"},
            "setup": [{"run": SETUP}],
            "activate": "export VENV=active",
            "teardown": [{"run": "echo ran >>teardowns"}],
        }
        project.configure(suites or {"tool": 'test "$TOOL" = from-setup'}, **(defaults | keys))

    configure()
    return configure


def count(path):
    return len(path.read_text().split()) if path.exists() else 0


def test_exec_has_the_cells_variables_and_its_own_stdout(cells, project):
    assert project.gridci("exec", "--cell", "f16", "--", *SHOW).stdout == "f16 from-setup active\n"
    assert count(project / "teardowns") == 1
    assert not (project / ".gridci/results").exists()


@pytest.mark.parametrize("script, status", [("exit 77", 77), ("kill -SEGV $$", 139)])
def test_exec_passes_on_the_exit_status(cells, project, script, status):
    project.gridci("exec", "--cell", "f16", "--", "sh", "-c", script, status=status)


def test_exec_runs_nothing_after_a_failed_set_up_and_names_a_missing_program(cells, project):
    assert "not on the PATH" in project.refuses("exec", "--cell", "f16", "--", "no-such-debugger")
    cells(setup=[{"run": "echo no wheel; false", "blame": "code"}])
    process = project.gridci("exec", "--cell", "f16", "--", "touch", "ran", status=1)
    assert "no wheel" in process.stderr and not (project / "ran").exists()


DEBUGGER = """
import os, time
assert os.tcgetpgrp(os.open("/dev/tty", os.O_RDONLY)) == os.getpgrp()
try:
    print("ready", flush=True)
    time.sleep(60)
except KeyboardInterrupt:
    print("caught", flush=True)
answer = input()
os.kill(int(open("service").read()), 0)
raise SystemExit(int(answer))
"""


def test_a_debugger_gets_the_keyboard_and_ctrl_c_leaves_services_running(cells, project, need):
    cells(setup=[{"run": "sleep 600 & echo $! >service"}])
    keyboard, terminal = pty.openpty()
    command = [project.program, "exec", "--cell", "f16", "--", sys.executable, "-c", DEBUGGER]
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], terminal)
    words = [need("setsid"), "--ctty", "--wait", *command]
    with subprocess.Popen(words, cwd=project.folder, env=project.variables, **streams) as process:
        os.close(terminal)
        for awaited, keys in (b"ready", b"\x03"), (b"caught", b"42\n"):
            screen = b""
            while awaited not in screen:
                screen += os.read(keyboard, 4096)
            os.write(keyboard, keys)
        assert process.wait(60) == 42
    os.close(keyboard)
    assert is_gone(project / "service") and count(project / "teardowns") == 1


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("stage", ["setup", "command"])
def test_nothing_outlives_a_stopped_exec(cells, project, number, stage):
    wait = "echo $$ >new; mv new waiting; exec sleep 600"
    cells(
        setup=[{"run": "sleep 600 & echo $! >service"}, {"run": wait if stage == "setup" else ":"}]
    )
    with project.start("exec", "--cell", "f16", "--", "sh", "-c", wait) as process:
        assert eventually((project / "waiting").exists)
        process.send_signal(number)
        assert process.wait(60) in (-number, 128 + number)
        assert eventually(lambda: is_gone(project / "service") and is_gone(project / "waiting"))


def test_no_setup_reuses_what_set_up_exported_except_secrets(cells, project):
    cells(setup=[{"run": SETUP + '; echo "HF_TOKEN=hf_0123456789" >>"$GITHUB_ENV"'}])
    assert "has not run here" in project.test("--cell", "f16", "--no-setup", status=1).output
    project.test("--cell", "f16")
    assert "the secret HF_TOKEN" in project.test("--cell", "f16", "--no-setup").output
    project.gridci("run", "--no-setup", status=1)
    process = project.gridci("exec", "--cell", "f16", "--no-setup", "--", *SHOW)
    assert process.stdout == "f16 from-setup active\n"
    assert count(project / "setups") == count(project / "teardowns") == 1
    assert not any(
        b"hf_0123" in path.read_bytes() for path in (project / ".gridci/setup").iterdir()
    )


def test_no_setup_still_builds(cells, project):
    cells(build={"name": "all", "steps": [{"run": "echo ran >>builds"}], "outputs": ["builds"]})
    project.test("--cell", "f16", "--no-setup", status=1)
    assert count(project / "builds") == 1


def test_a_command_runs_in_the_cell_as_its_suite_of_that_kind_would(cells, project):
    suite = {"name": "unit", "pytest": "tests", "env": {"OWN": "suite"}, "min-tests": 5}
    cells([{"name": "other", "run": "false"}, suite])
    project.write(
        "sub/test_$x.py",
        """
        import os
        def test_it():
            seen = [os.environ[name] for name in ("DTYPE", "TOOL", "OWN")]
            assert seen == ["f32", "from-setup", "suite"]
        """,
    )
    command = "test", "--cell", "f32", "--", sys.executable, "-m", "pytest", "test_$x.py"
    result = project.json(*command, cwd=project / "sub")
    assert [test["id"] for test in result["tests"]] == ["unit::test_$x.py::test_it"]
    assert result["partial"] and not (project / ".gridci/results/f32").exists()
    assert (
        "no test ran" in project.test("--cell", "f32", "--", "sh", "-c", "exit 77", status=1).output
    )


@pytest.mark.parametrize(
    "sent, words",
    [
        ({"arguments": ["--out", "/tmp"]}, "unknown option '--out'"),
        ({"arguments": ["--config=x"]}, "unknown option '--config'"),
        ({"arguments": ["; id"]}, "is not an option"),
        ({"arguments": ["--repeat", "$(id)"]}, "--repeat"),
        ({"script": "id"}, "unknown key 'script'"),
        ([], "must be a map"),
    ],
)
def test_a_cell_checks_what_it_is_sent(cells, project, sent, words):
    assert words in project.refuses("test", "--cell", "f16", "--options", json.dumps(sent))


def test_the_command_that_repeats_a_command_keeps_to_the_project(project):
    project.configure({"a": "true"})
    assert (
        "test --cell test --tests run -- false"
        in project.test("--cell", "test", "--", "false", status=1).output
    )


def test_every_job_takes_what_is_sent(cells, project):
    sent = json.dumps({"arguments": ["--shards", "2", "--timeout", "1ms", "--", "true"]})
    assert len(project.json("plan", "--options", sent)["jobs"][0]["cells"]) == 4
    project.gridci("health", "--cell", "f16", "--options", sent)


@pytest.fixture
def docker(project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("docker")
    (folder / "docker").symlink_to(ROOT / "tests/mocks/docker")
    path = f"{folder}:{project.variables['PATH']}"
    project.variables.update(PATH=path, MOCK_DOCKER_LOG=str(folder / "log"), API_KEY="s3cr3t-value")
    return lambda: [json.loads(line) for line in (folder / "log").read_text().splitlines()]


CONTAINER = {
    "image": "cuda:${{ matrix.dtype }}",
    "options": "--gpus all --label 'a b'",
    "env": {"INSIDE": "yes"},
    "volumes": ["/data:/data"],
}


def test_container_runs_a_cell_in_its_image_with_its_options(cells, project, docker):
    script = 'test "$IMAGE $INSIDE $API_KEY" = "cuda:$DTYPE yes s3cr3t-value" && test ! -e broken'
    cells({"inside": script, "other": "false"}, container=CONTAINER, secrets=["API_KEY"])
    run = project.test("--cell", "f16", "--container", "--tests", "inside", "--repeat", "2")
    assert run.outcomes("inside") == ["passed"] * 2 and len(run.tests) == 1
    (words,) = docker()
    assert {"--gpus", "a b", "/data:/data", f"{project.folder}:{project.folder}"} < set(words)
    assert "s3cr3t" not in str(words)
    project.write("broken", "")
    output = project.test("--cell", "f16", "--container", status=1).output
    assert f"repeat: {project.program} test --container --cell f16 --tests inside" in output
    show = "--", "sh", "-c", 'echo "$IMAGE $TOOL"; exit 9'
    process = project.gridci("exec", "--cell", "f32", "--container", *show, status=9)
    assert process.stdout == "cuda:f32 from-setup\n"


def test_run_takes_each_cells_own_image_and_no_earlier_result(cells, project, docker):
    images = "${{ matrix.dtype == 'f16' && env.WANTED || '' }}"
    cells(
        {"place": 'test "$IMAGE:$DTYPE" = good:f16 || test "$IMAGE:$DTYPE" = :f32'},
        container={"image": images, "env": {"WANTED": "good"}},
    )
    project.gridci("run", "--container", env={"WANTED": "good"})
    assert len(docker()) == 1
    process = project.gridci("run", "--container", env={"WANTED": "absent"}, status=3)
    assert "Unable to find image" in process.stdout and "left no result" in process.stdout
    project.gridci("test", "--cell", "f16", "--container", env={"WANTED": "absent"}, status=3)
    assert "has no container" in project.refuses("test", "--cell", "f32", "--container")


def test_what_root_makes_in_the_checkout_goes_to_its_owner(
    cells, project, docker, tmp_path_factory
):
    if os.geteuid():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs root, as a container has")
    outside = tmp_path_factory.mktemp("outside")
    cells({"make": f"mkdir build; touch build/a.o; ln -s {outside} link"}, container=CONTAINER)
    os.chown(project.folder, 1234, 1234)
    project.test("--cell", "f16", "--container")
    owners = {(project / name).lstat().st_uid for name in ("build/a.o", "link", "out/result.json")}
    assert owners == {1234} and outside.stat().st_uid == 0
