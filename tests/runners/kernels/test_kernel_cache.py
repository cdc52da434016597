"""Test files and kernels share one cache, so most of this uses the cheaper test files."""

import os

import pytest
from harness import Run

TEST = '#include <gridci.h>\n#include "outer.h"\nGC_TEST(t) { gc_assert(VALUE == 1); }\n'


@pytest.fixture
def compiles(project, kernels):
    """Runs a file, and gives the number of compiles that it took."""
    log = project.write("compiles", "")
    project.write("one_test.c", TEST)
    project.write("outer.h", '#include "deep/inner.h"\n')
    project.write("deep/inner.h", "#define VALUE 1\n")
    for variable, compiler in [("CC", "cc"), ("CXX", "c++")]:
        script = f'case "$*" in *-shared*) echo >>{log};; esac\nexec {compiler} "$@"'
        project.variables[variable] = str(project.script(f"bin/counting-{variable}", script))
    project.variables["GRIDCI_CACHE"] = str(project / "cache")

    def run(file="one_test.c", **options):
        log.write_text("")
        kernels(file, **options)
        return len(log.read_text())

    return run


def entries(project):
    return sorted((project / "cache").iterdir())


def test_only_what_has_changed_is_compiled_again(project, compiles):
    text = (project / "scale.cu").read_text()
    project.write("scale.cu", '#include "outer.h"\n' + text.replace("factor *", "VALUE * factor *"))
    assert [compiles("scale_test.c"), compiles("scale_test.c")] == [2, 0]
    project.write("deep/inner.h", "#define VALUE 2\n")
    assert compiles("scale_test.c", status=1) == 1


def test_the_compiler_and_its_options_are_in_the_key(project, compiles):
    assert compiles() == 1
    assert compiles(env={"CC": project.variables["CC"] + " -DOTHER"}) == 1
    with open(project.variables["CC"], "a") as compiler:
        compiler.write("# upgraded\n")
    assert [compiles(), compiles()] == [1, 0]


@pytest.mark.parametrize(
    "outer",
    [
        '#define NAME "deep/inner.h"\n#include NAME\n',
        "#include <inner.h>\n",
        '/* a comment */ #include "deep/inner.h"\n',
    ],
    ids=["macro", "CPATH", "comment"],
)
def test_a_header_that_is_hard_to_find_is_never_stale(project, compiles, outer):
    project.write("outer.h", outer)
    project.variables["CPATH"] = str(project / "deep") if "<" in outer else ""
    compiles()
    project.write("deep/inner.h", "#define VALUE 2\n")
    assert compiles(status=1) == 1


@pytest.mark.parametrize("variable, file", [("CC", "one_test.c"), ("CXX", "scale_test.c")])
def test_a_header_that_only_the_compiler_finds_is_compared_by_its_contents(
    project, compiles, variable, file
):
    project.variables[variable] += f" -include {project / 'forced.h'}"
    project.write("forced.h", "// one")
    compiles(file)
    project.write("forced.h", "// one")
    assert compiles(file) == 0
    project.write("forced.h", "// two")
    assert compiles(file) == 1


def test_a_linked_files_headers_are_those_beside_the_link(project, compiles):
    (project / "outer.h").rename(project.write("elsewhere/outer.h", ""))
    (project / "outer.h").symlink_to("elsewhere/outer.h")
    compiles()
    project.write("deep/inner.h", "#define VALUE 2\n")
    assert compiles(status=1) == 1


def test_a_file_saved_during_its_compile_is_not_cached(project, compiles):
    saver = "[ -e saved ] || { touch saved; echo '#define VALUE 2' >deep/inner.h; }"
    project.script("bin/counting-CC", f'{saver}\nexec cc "$@"')
    compiles(status=1)
    assert not list(project.folder.glob("cache/*"))
    project.write("deep/inner.h", "#define VALUE 1\n")
    compiles(status=0)


@pytest.mark.parametrize(
    "damage",
    [
        lambda good: b"",
        lambda good: good[:2000],
        lambda good: good[:-900] + bytes([good[-900] ^ 1]) + good[-899:],
    ],
    ids=["empty", "cut", "one bit"],
)
def test_a_damaged_entry_is_replaced(project, compiles, damage):
    compiles()
    (entry,) = entries(project)
    entry.write_bytes(damage(entry.read_bytes()))
    assert [compiles(), compiles()] == [1, 0]


def test_the_entries_used_longest_ago_are_dropped(project, compiles):
    compiles()
    (used,) = entries(project)
    stale, recent = (project.write(f"cache/{digit * 64}", bytes(600_000)) for digit in "01")
    foreign = project.write("cache/notes.txt", bytes(2_000_000))
    for age, path in enumerate([foreign, used, stale, recent]):
        os.utime(path, (1000 + age, 1000 + age))
    project.write("two_test.c", TEST)
    assert compiles() == 0
    assert compiles("two_test.c", env={"GRIDCI_CACHE_SIZE": "1MiB"}) == 1
    assert [path.exists() for path in (foreign, used, stale, recent)] == [True, True, False, True]


def test_a_cache_that_cannot_be_written_only_costs_time(project, compiles):
    project.write("cache", "a file")
    assert [compiles(), compiles()] == [1, 1]


def test_runs_share_a_cache_that_each_of_them_empties(project, compiles):
    command = ["test", "--device", "cpu", "--health", "off", "--as", "kernels"]
    env = {"GRIDCI_CACHE_SIZE": "1KiB"}
    runs = [project.start(*command, "--out", i, "--", "one_test.c", env=env) for i in range(4)]
    for i, process in enumerate(runs):
        process.communicate()
        assert list(Run(project / str(i)).statuses.values()) == ["passed"]
    assert entries(project) == []
