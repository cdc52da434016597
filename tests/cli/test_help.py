"""Help, the man page, the schema and completion, which all come from the same tables."""

import json
import os
import re
import shlex
import subprocess

import jsonschema
import pytest
import yaml
from harness import ROOT


@pytest.fixture
def commands(project):
    return re.findall(r"^  ([a-z]+)  ", project.gridci("--help").stdout, re.M)


def test_version(project):
    assert re.fullmatch(r"gridci \d+\.\d+\.\d+\n", project.gridci("--version").stdout)


@pytest.mark.parametrize(
    "words, message",
    [
        (["paln"], "did you mean 'plan'"),
        (["test", "--timeuot", "1"], "did you mean '--timeout'"),
        (["test", "--timeout"], "--timeout needs a value: TIME"),
        (["test", "--list=yes"], "--list takes no value"),
        (["test", "--device", "cdua"], "did you mean 'cuda'"),
        (["health", "extra"], "unexpected 'extra'"),
        ([], "usage:"),
    ],
)
def test_a_wrong_call_says_what_was_meant(project, words, message):
    assert message in project.refuses(*words)


@pytest.mark.plain_only
def test_the_examples_of_each_command_are_calls_that_it_takes(project, commands):
    assert {"plan", "test", "run"} <= set(commands)
    for command in commands:
        text = project.gridci("help", command).stdout
        examples = re.findall(rf"^  gridci {command}\b(.*)", text, re.M)
        assert examples and max(map(len, text.splitlines())) <= 120
        for example in examples:
            assert project.gridci(command, "--help", *shlex.split(example)).stdout == text


def test_the_man_page_has_every_option_and_no_warning(project, commands, need):
    groff = [need("groff"), "-man", "-Tascii", "-P-cbou", "-rLL=2000n", "-ww"]
    source = project.gridci("help", "manual").stdout
    page = subprocess.run(groff, input=source, capture_output=True, text=True, check=True)
    assert not page.stderr
    for command in commands:
        assert f"gridci {command}" in page.stdout
        for option in re.findall(r"^  --([a-z-]+)", project.gridci(command, "-h").stdout, re.M):
            assert re.search(rf"--{option}\b|^ +{option}: ", page.stdout, re.M)


def is_valid(project, document):
    schema = json.loads(project.gridci("help", "schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema).is_valid(document)


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/**/gridci.yml")), ids=str)
def test_the_schema_takes_the_examples(project, path):
    assert is_valid(project, yaml.safe_load(path.read_text()))


@pytest.mark.parametrize(
    "text, valid",
    [
        ("{timeout: 2 min, reruns: '2', isolate: 'on', vram: 2 GiB, env: {A: 1}}", True),
        ("{matrix: {d: [cpu]}, device: '${{ matrix.d }}', workers: null}", True),
        ("setup: [{run: x, retries: 2, blame: machine}]", True),
        ("suites: [{pytest: [a, b], command: uv run pytest, workers: 2}]", True),
        ("timeuot: 1", False),
        ("device: cdua", False),
        ("timeout: soon", False),
        ("workers: 0", False),
        ("setup: [{run: x, reruns: 2}]", False),
        ("overrides: [{tests: x, workers: 2}]", False),
    ],
)
@pytest.mark.plain_only
def test_the_schema_agrees_with_the_reader(project, text, valid):
    project.write("gridci.yml", text)
    project.gridci("plan", status=0 if valid else 2)
    assert is_valid(project, yaml.safe_load(text)) == valid


OFFERS = [
    ("hea", ["health"]),
    ("test --rer", ["--reruns"]),
    ("test --device c", ["cpu", "cuda"]),
    ("test --as py", ["pytest"]),
    ("test --cell n", ["n 8", "n 16"]),
    ("test --out x", []),
    ("test -- pytest --t", []),
]


@pytest.fixture
def shell(project, need):
    project.configure({"t": "true"}, matrix={"size": [8, 16]}, name="n ${{ matrix.size }}")

    def run(name, script):
        options = {"cwd": project.folder, "env": project.variables, "text": True}
        return subprocess.check_output([need(name), "-c", script], **options).splitlines()

    return run


@pytest.mark.parametrize("line, offers", OFFERS)
def test_bash_completes(project, shell, line, offers):
    script = f"""
        . {ROOT}/packaging/gridci.bash
        COMP_WORDS=({project.program} {line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _gridci "${{COMP_WORDS[0]}}" "${{COMP_WORDS[-1]}}"
        for word in "${{COMPREPLY[@]}}"; do eval "echo $word"; done
    """
    assert shell("bash", script) == offers


@pytest.mark.parametrize("line, offers", OFFERS)
def test_zsh_completes(project, shell, line, offers):
    script = f"""
        _describe() {{ print -rl -- ${{${{(P)2}}%%:*}}; }}; _files() {{ :; }}
        words=({project.program} {line}); CURRENT=$#words
        . {ROOT}/packaging/gridci.zsh
    """
    assert shell("zsh", script) == offers


def test_a_reader_that_has_left_is_no_failure(project):
    reading, writing = os.pipe()
    os.close(reading)
    assert not project.gridci("help", "test", stdout=writing).stderr
    os.close(writing)


def test_output_that_cannot_be_written_is_an_error(project):
    with open("/dev/full", "w") as full:
        assert "No space left" in project.gridci("--version", stdout=full, status=3).stderr
