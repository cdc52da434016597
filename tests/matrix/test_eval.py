"""gridci eval"""

import hashlib


def test_prints_text_for_people_and_json_for_programs(project):
    assert project.gridci("eval", "format('{0}', 3.10)").stdout == "3.1\n"
    assert project.json("eval", "fromJSON('[1, null]')") == [1, None]
    assert project.gridci("eval", "--", "-1").stdout == "-1\n"


def test_takes_an_expression_as_it_is_pasted(project):
    assert project.json("eval", "${{ 1 }}") == 1
    assert project.json("eval", "${{ 1 }} and ${{ 2 }}") == "1 and 2"


def test_sees_the_environment_whose_names_are_case_sensitive(project):
    assert project.json("eval", "env.Gpu", env={"Gpu": "a", "GPU": "b"}) == "a"


def test_a_context_file_gives_the_only_contexts(project):
    project.write("c.json", '{"github": {"ref": "main"}}')
    assert project.json("eval", "--context", "c.json", "github.ref") == "main"
    assert "unknown context 'env'" in project.refuses("eval", "--context", "c.json", "env.HOME")


def test_sees_a_cell(project):
    project.configure({"a": "true"}, matrix={"gpu": ["a", "b"]}, env={"G": "${{ matrix.gpu }}"})
    assert project.json("eval", "--cell", "test (b)", "format('{0}{1}', matrix.gpu, env.G)") == "bb"


def test_a_mistake_is_located(project):
    assert "character 6" in project.refuses("eval", '1 == "a"')
    assert "needs an expression" in project.refuses("eval")


def test_hash_files_hashes_the_digests_of_the_matching_files(project):
    for name in ("a.lock", "deep/b.lock", "deep/c.lock"):
        project.write(name, name)
    digests = b"".join(hashlib.sha256(name).digest() for name in (b"a.lock", b"deep/b.lock"))
    expected = hashlib.sha256(digests).hexdigest()
    assert project.json("eval", "hashFiles('**/*.lock', '!**/c.lock')") == expected
    assert project.json("eval", "hashFiles('none', '../*')") == ""


def test_hash_files_takes_an_absolute_path_only_within_the_workspace(project):
    project.write("x/a.lock", "a")
    expected = hashlib.sha256(hashlib.sha256(b"a").digest()).hexdigest()
    assert project.json("eval", f"hashFiles('{project.folder}/x/a.lock')") == expected
    assert project.json("eval", f"hashFiles('{project.folder}x/a.lock')") == ""
