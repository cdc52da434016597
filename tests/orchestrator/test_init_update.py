"""gridci init --update."""

import pytest
from harness import ROOT
from planning import SOURCE, commit, git, init

TEST = ".github/workflows/gridci-test.yml"
NIGHTLY = ".github/workflows/gridci-nightly.yml"
RETRY = ".github/workflows/gridci-retry.yml"
GET = ".github/actions/gridci/action.yml"
PREPARE = ".github/actions/gridci-prepare/action.yml"
GENERATED = [TEST, NIGHTLY, RETRY, GET]

# Written by gridci 0.1 with --config ci/gridci.yml --pages --source FIRST_SOURCE.
FIRST_RELEASE = ROOT / "tests/orchestrator/samples/first_release"
FIRST_SOURCE = "https://localhost/tools/gridci@v1"


def contents(project):
    files = [path for path in project.folder.rglob("*") if path.is_file()]
    return {str(path.relative_to(project.folder)): path.read_bytes() for path in files}


def edit(project, name, old, new):
    text = (project / name).read_text()
    assert old in text
    (project / name).write_text(text.replace(old, new))


def assert_as_if_new(project, *arguments):
    updated = contents(project)
    for name in GENERATED:
        (project / name).unlink()
    project.gridci("init", *arguments)
    assert contents(project) == updated


@pytest.fixture
def first(project):
    project.write("ci/gridci.yml", 'suites: [{run: "true"}]')
    project.write(PREPARE, "mine")
    for name in GENERATED:
        project.write(name, (FIRST_RELEASE / name.rsplit("/", 1)[1]).read_bytes())
    return project


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b" \n"])
def test_the_first_releases_files_are_updated_with_their_options(first, ending):
    for name in GENERATED:
        first.write(name, (first / name).read_bytes().replace(b"\n", ending))
    outcome = first.json("init", "--update")
    assert (outcome["written"], outcome["kept"]) == (GENERATED, ["ci/gridci.yml", PREPARE])
    assert (first / PREPARE).read_text() == "mine"
    assert_as_if_new(first, "--config", "ci/gridci.yml", "--pages", "--source", FIRST_SOURCE)


def test_the_first_releases_static_cells_are_shown_as_they_go(first):
    first.write(TEST, (FIRST_RELEASE / "static-test.yml").read_bytes())
    edit(first, TEST, 'ubuntu-latest"]', 'my-runner"]')
    assert "my-runner" in first.gridci("init", "--update").stdout
    options = ["--config", "ci/gridci.yml", "--pages", "--static", "--source", FIRST_SOURCE]
    assert_as_if_new(first, *options)


@pytest.mark.parametrize("name", GENERATED)
def test_an_edit_is_shown_and_holds_back_every_file_until_forced(first, name):
    edit(first, name, "\nname:", "\n# my own line\nname:")
    before = contents(first)
    process = first.gridci("init", "--update", status=2)
    assert f"--- {name}, which was edited" in process.stdout and "-# my own line" in process.stdout
    assert "--force" in process.stderr and contents(first) == before

    first.write(f"{name}.orig", "older")
    assert "-# my own line" in first.gridci("init", "--update", "--force").stdout
    assert (first / f"{name}.orig").read_text() == "older"
    assert (first / f"{name}.orig2").read_bytes() == before[name]
    assert "my own line" not in (first / name).read_text()


def test_an_edit_stays_while_there_is_nothing_new_for_its_file(project):
    init(project)
    edit(project, NIGHTLY, "17 3", "0 5")
    assert project.json("init", "--update")["written"] == []
    assert project.json("init", "--update", "--source", "https://localhost/a/b@v9")["written"] == [
        RETRY,
        GET,
    ]
    assert "+++" in project.gridci("init", "--update", "--pages", status=2).stdout
    assert "0 5" in (project / NIGHTLY).read_text()


def test_options_branches_and_source_outlast_an_update_of_static_cells(project):
    config = "my ci/it's.yml"
    project.write(config, "matrix: {n: [1]}\nsuites: [{run: x}]")
    commit(project)
    init(project, "--static", "--pages", "--config", config)
    edit(project, TEST, '["main"]', "[main, release/*]")
    for name in (RETRY, GET):
        edit(project, name, SOURCE, "https://localhost/mine/gridci@v2")
    edit(project, config, "[1]", "[1, 2]")
    assert project.json("init", "--update", cwd=project / "my ci")["written"] == [TEST]
    edit(project, TEST, "[main, release/*]", '["main"]')
    options = ["--static", "--pages", "--config", config]
    assert_as_if_new(project, *options, "--source", "https://localhost/mine/gridci@v2")


def test_a_source_that_only_one_file_has_is_an_edit(first):
    edit(first, GET, '@v1"', '@v2"')
    assert f"--- {GET}" in first.gridci("init", "--update", status=2).stdout


def test_new_workflows_are_not_left_to_build_an_old_commit(first):
    for name in (RETRY, GET):
        edit(first, name, FIRST_SOURCE, "https://localhost/tools/gridci@" + "0" * 40)
    assert "not this version; give --source" in first.refuses("init", "--update")
    assert init(first, "--update")["written"] == GENERATED


def test_a_deleted_nightly_stays_deleted_and_a_needed_file_comes_back(first):
    (first / NIGHTLY).unlink()
    (first / GET).unlink()
    assert first.json("init", "--update")["written"] == [TEST, RETRY, GET]


def test_a_mistake_updates_nothing(project):
    assert "nothing to update" in project.refuses("init", "--update")
    assert "--force needs --update" in project.refuses("init", "--force")
    init(project)
    (project / "gridci.yml").unlink()
    assert "gridci.yml" in project.refuses("init", "--update", "--pages")
    assert "pages" not in (project / NIGHTLY).read_text()


def test_the_root_of_a_repository_that_libgit2_cannot_read_is_still_found(project):
    commit(project, "sub/file")
    git(project.folder, "config", "core.repositoryformatversion", "1")
    git(project.folder, "config", "extensions.future", "true")
    assert "main is used" in init(project, cwd=project / "sub")["found"][0]
    assert (project / TEST).exists()
