"""YAML and JSON files, as GitHub reads them and as people save them."""

import json

import pytest


def load(project, content, name="file.yml"):
    project.write(name, content)
    return project.json("eval", "--context", name, "v")


def refusal(project, content, name="file.yml"):
    project.write(name, content)
    return project.refuses("eval", "--context", name, "v")


def test_only_unquoted_scalars_get_a_type_and_by_the_core_schema(project):
    scalars = {
        "~": None,
        "Null": None,
        "TRUE": True,
        "3.10": 3.1,
        "010": 10,
        "0x1F": 31,
        "0o17": 15,
        "0xFFFFFFFF": -1,
        "1e3": 1000,
        ".5": 0.5,
        "1.": 1,
        "'12'": "12",
        "!!str 12": "12",
        "!!float 2": 2,
        **{
            text: text
            for text in [
                "on",
                "off",
                "yes",
                "no",
                "1_000",
                "0b11",
                "0X1F",
                "-0x1",
                "2026-01-02",
                "tRue",
            ]
        },
    }
    text = "v:\n" + "".join(f"  - {scalar}\n" for scalar in scalars)
    assert json.dumps(load(project, text)) == json.dumps(list(scalars.values()))


def test_aliases_work_and_a_merge_key_is_a_key_like_any_other(project):
    assert load(project, "a: &a {x: 1}\nv: {<<: *a, y: *a}") == {"<<": {"x": 1}, "y": {"x": 1}}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_any_encoding_and_line_ending_gives_the_same(project, encoding, newline):
    text = "v: |\n  café 🚀\n  two\n".replace("\n", newline)
    assert load(project, text.encode(encoding)) == "café 🚀\ntwo\n"


def test_json_with_tabs_and_surrogate_escapes_keeps_its_positions(project):
    text = '{\n\t"v": ["\\ud83d\\ude80"], "gpu": 5\n}'
    assert load(project, text, "m.json") == ["🚀"]
    assert "m.json:2:32: the axis 'gpu' must be a list" in project.refuses("plan", "m.json")


@pytest.mark.parametrize("layout", [{}, {"indent": "\t"}, {"separators": (",", ":")}])
@pytest.mark.parametrize("ensure_ascii", [True, False])
def test_json_gives_what_python_wrote(project, layout, ensure_ascii):
    texts = ["🚀é", "\\ud83d\\ude80", 'a: "b" # c', "http://a/* b", "x" * 2000, "\t\b\f", "null"]
    value = {"a:b": [-1.5e-7, 3, None, True, {}, []], "texts": texts, "": 0}
    text = json.dumps({"v": value}, ensure_ascii=ensure_ascii, **layout)
    assert load(project, text, "m.json") == value


def test_a_trailing_comma_in_json_changes_nothing(project):
    assert load(project, '{"v": [1,\n],}', "m.json") == [1]


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("a.yml", "v:\n\t- a\n", "a.yml:2:1: a tab"),
        ("a.yml", "v: 1\nV: 2\n", "a.yml:2:1: 'V' is given twice; 'v' is on line 1"),
        ("a.yml", "v: 1\n---\nv: 2\n", "a.yml:2:1: a second document"),
        ("a.yml", "v: [a\n", "a.yml:2:1: invalid YAML"),
        ("a.yml", "v: *.cu\n", "a.yml:1:"),
        ("a.yml", "v: &a [*a]\n", "no anchor &a ends before this alias"),
        ("a.yml", "v: !cancelled()\n", "starts with '!' needs quotes"),
        ("a.yml", "v: !!int '1'\n", "not an unquoted !!int"),
        ("a.yml", "v: 0x100000000\n", "wider than 32 bits"),
        ("a.yml", "[a]: 1\n", "a key must be text"),
        ("a.yml", 'v: "\\0"\n', "NUL"),
        ("a.yml", "a: 1\nv: café\n".encode("latin-1"), "a.yml:2:7: this is not UTF-8"),
        ("a.json", '{"v": [h100]}', "a.json:1:8: invalid JSON: expected a value, not 'h100'"),
        ("a.json", '{"v": }', "invalid JSON: expected a value"),
        ("a.json", '{"v": ["a" "b"]}', "a.json:1:12: invalid JSON"),
        ("a.json", '{"v": "\\ud83d"}', "invalid Unicode character"),
        ("a.json", '```json\n{"v": 1}\n```', "remove the Markdown fence"),
        ("a.json", '{"v": "a" // one\n}', "JSON has no comments"),
        ("a.json", '//one\n{"v": 1}', "JSON has no comments"),
        ("a.json", '{"v": 1}'.encode("utf-32"), "this is not UTF-8"),
        ("a.json", '{"v": [1, // one\n2]}', "JSON has no comments"),
    ],
)
def test_a_bad_file_is_refused_with_its_place_and_cause(project, name, content, message):
    assert message in refusal(project, content, name)


def test_limits_are_named(project):
    doubling = "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40))
    assert "limit of 50000 values" in refusal(project, doubling)
    assert "limit of 10 MiB" in refusal(project, f"a: &a {'x' * 10**6}\nv: [{'*a, ' * 11}]")
    assert "limit of 50" in refusal(project, "v: " + "[" * 100_000)
    assert "file.yml" in refusal(project, "#" * (3 << 20))
    assert load(project, "v: " + "[" * 49 + "]" * 49)


def test_a_missing_file_or_a_folder_is_the_callers_mistake(project):
    assert "absent.yml" in project.refuses("plan", "absent.yml")
    assert "directory" in project.refuses("plan", ".")
