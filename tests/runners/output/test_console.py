"""What a person sees, on a screen and in a log."""

import contextlib
import os
import pty
import re
import shlex


def on_screen(project, until, **variables):
    """Runs on a terminal; the test 'waits' ends once `until` has been shown."""
    screen, terminal = pty.openpty()
    options = {"stdout": terminal, "stderr": terminal, "env": {"TERM": "xterm", **variables}}
    shown = b""
    with project.start("test", **options), contextlib.suppress(OSError):
        os.close(terminal)
        while chunk := os.read(screen, 4096):
            shown += chunk
            if until.encode() in shown:
                project.write("go", "")
    os.close(screen)
    return shown.decode()


def configure_waiting(project):
    suites = {"quick": "true", "waits": "until test -e go; do sleep 0.01; done"}
    project.configure(suites, workers=1)


def test_a_screen_has_colour_and_a_live_line(project):
    configure_waiting(project)
    shown = on_screen(project, "running waits")
    assert re.search(r"1/2: 1 passed; running waits\r\x1b\[K", shown)
    assert "\x1b[32mpassed" in shown


def test_no_color_is_honoured(project):
    configure_waiting(project)
    shown = on_screen(project, "running waits", NO_COLOR="1")
    assert "2 passed" in shown and not re.search(r"\x1b\[[0-9;]*m", shown)


def test_a_log_has_plain_lines_whatever_a_test_prints(project):
    project.configure({"t": r"printf '\033[2Jclear\rover\a'; false"})
    output = project.gridci("test", status=1).stdout
    assert "| clear" in output and not re.search("[\x00-\x09\x0b-\x1f]", output)


def test_the_printed_command_repeats_just_that_test(project):
    project.script("bin/it's bad", 'echo "wrong at $SIZE"; exit 1')
    project.script("bin/good", "true")
    keys = {"matrix": {"size": [8, 16]}, "env": {"SIZE": "${{ matrix.size }}"}}
    project.configure([{"name": "s", "programs": "bin/*"}], name="n ${{ matrix.size }}", **keys)
    output = project.test("--cell", "n 16", "--reruns", 1, status=1).output
    again = project.test(*shlex.split(re.search("repeat: (.*)", output)[1])[2:], status=1)
    assert again.outcomes("s::bin/it's bad") == ["failed"] * 2 and len(again.tests) == 1
    assert "| wrong at 16" in again.output
