"""From a matrix to its cells, in GitHub's order and with its names."""

import itertools
import json
import math
import random

import pytest
from planning import matrix_job, plan, workflow


def expand(project, matrix):
    cells = plan(project, matrix_job(project, matrix))["t"]["cells"]
    return [(cell["name"], cell["matrix"]) for cell in cells]


def test_the_last_axis_turns_fastest(project):
    found = [name for name, _ in expand(project, "{os: [b, a], n: [2, 1]}")]
    assert found == ["t (b, 2)", "t (b, 1)", "t (a, 2)", "t (a, 1)"]


def test_includes_extend_the_cells_they_fit_and_the_rest_go_last(project):
    includes = "[{mem: 24}, {gpu: h100, mem: 80}, {gpu: b200}, {mem: 180, gpu: b200}]"
    assert expand(project, f"{{gpu: [h100, a10], include: {includes}}}") == [
        ("t (h100)", {"gpu": "h100", "mem": 80}),
        ("t (a10)", {"gpu": "a10", "mem": 24}),
        ("t (b200)", {"gpu": "b200"}),
        ("t (b200, 180)", {"gpu": "b200", "mem": 180}),
    ]


def test_without_axes_each_include_is_a_cell(project):
    found = expand(project, "{include: [{gpu: h100}, {gpu: a10, slow: true}]}")
    assert [name for name, _ in found] == ["t (h100)", "t (a10, true)"]


def test_an_exclude_fits_an_object_by_some_of_its_fields(project):
    matrix = "{dev: [{id: h100, n: 4}, {id: a10, n: 1}], exclude: [{dev: {id: A10}}]}"
    assert expand(project, matrix) == [("t (h100, 4)", {"dev": {"id": "h100", "n": 4}})]


def test_an_exclude_cannot_reach_an_included_cell(project):
    found = expand(project, "{gpu: [h100], exclude: [{gpu: tpu}], include: [{gpu: tpu}]}")
    assert [name for name, _ in found] == ["t (h100)", "t (tpu)"]


def test_excluding_everything_leaves_one_job_without_values(project):
    assert expand(project, "{gpu: [a], exclude: [{gpu: a}]}") == [("t", None)]


def test_a_list_from_an_expression_is_spliced_into_its_axis(project):
    found = expand(project, """{n: [1, "${{ fromJSON('[2, 3]') }}"]}""")
    assert [values["n"] for _, values in found] == [1, 2, 3]


def test_a_long_name_is_cut_at_100_utf16_units(project):
    assert expand(project, f"{{a: [{'x' * 96}]}}")[0][0] == f"t ({'x' * 96})"
    assert expand(project, f"{{a: [{'🚀' * 49}]}}")[0][0] == f"t ({'🚀' * 47}..."


def test_256_cells_are_the_most_and_excludes_come_first(project):
    axes = {"a": list(range(17)), "b": list(range(16))}
    assert "limit of 256" in project.refuses("plan", matrix_job(project, json.dumps(axes)))
    assert len(expand(project, json.dumps({**axes, "exclude": [{"a": 3}]}))) == 256


@pytest.mark.parametrize(
    "matrix, message",
    [
        ("{gpu: h100}", "the axis 'gpu' must be a list, not 'h100'"),
        ("{gpu: []}", "the axis 'gpu' has no values"),
        ("{gpu: [a], exclude: [{gpus: a}]}", "'gpus'; did you mean 'gpu'?"),
        ("{gpu: [a], include: [{}]}", "an entry of include must be a map with at least one key"),
        ("{gpu: [a], include: {gpu: b}}", "include must be a list"),
        ("{include: []}", "a matrix needs an axis or an include"),
        ("[a]", "a matrix must be a map"),
        (json.dumps({f"k{i}": list(range(10)) for i in range(9)}), "multiply to more than"),
    ],
)
def test_a_bad_matrix_is_refused_at_its_line(project, matrix, message):
    refusal = project.refuses("plan", matrix_job(project, matrix))
    assert "w.yml:6:" in refusal and message in refusal


# A naive model of the rules, to compare with on random matrices.

SCALARS = ["a", "A", "b", "12", 12, 3.1, "3.1", 0, 1, "", None, True, False]


def as_number(value):
    try:
        return float(value or 0)
    except (TypeError, ValueError):
        return math.nan


def equal(a, b):
    if isinstance(b, (list, dict)):
        return False
    if isinstance(a, str) and isinstance(b, str):
        return a.lower() == b.lower()
    return as_number(a) == as_number(b)


def leaves(value, path=()):
    if isinstance(value, (list, dict)):
        for key, item in enumerate(value) if isinstance(value, list) else value.items():
            yield from leaves(item, (*path, key))
    else:
        yield path, value


def fits(entry, cell):
    def at(path):
        value = cell
        for key in path:
            items = dict(enumerate(value)) if isinstance(value, list) else value
            value = items.get(key) if isinstance(items, dict) else None
        return value

    return all(equal(scalar, at(path)) for path, scalar in leaves(entry))


def name_of(job, values):
    scalars = [value for _, value in leaves(values) if value is not None and value != ""]
    words = [value if isinstance(value, str) else json.dumps(value) for value in scalars]
    return f"{job} ({', '.join(words)})" if words else job


def model(job, axes, includes, excludes):
    points = [dict(zip(axes, values)) for values in itertools.product(*axes.values())]
    points = [point for point in points if axes and not any(fits(e, point) for e in excludes)]
    cells = [(name_of(job, point), dict(point)) for point in points]
    appended = []
    for entry in includes:
        test = {key: value for key, value in entry.items() if key in axes}
        additions = {key: value for key, value in entry.items() if key not in axes}
        fitting = [values for point, (_, values) in zip(points, cells) if fits(test, point)]
        for values in fitting:
            values.update(additions)
        if not fitting:
            appended.append((name_of(job, {**test, **additions}), {**test, **additions}))
    return cells + appended or [(job, None)]


def random_matrix(dice):
    def value():
        kind = dice.random()
        if kind < 0.8:
            return dice.choice(SCALARS)
        items = dice.choices(SCALARS, k=dice.randint(0, 2))
        return items if kind < 0.9 else dict(zip(dice.sample("xy", 2), items))

    def entries(keys, least):
        return [
            {key: value() for key in dice.sample(keys, dice.randint(1, len(keys)))}
            for _ in range(dice.randint(least, 4) if keys else 0)
        ]

    keys = dice.sample(["os", "gpu", "py"], dice.randint(0, 3))
    axes = {key: [value() for _ in range(dice.randint(1, 3))] for key in keys}
    return axes, entries([*keys, "extra", "more"], least=not keys), entries(keys, least=0)


@pytest.mark.parametrize("seed", range(10))
def test_random_matrices_expand_as_a_naive_model_does(project, seed):
    dice = random.Random(seed)
    cases = {f"j{number}": random_matrix(dice) for number in range(100)}
    jobs = ""
    for job, (axes, includes, excludes) in cases.items():
        matrix = json.dumps({**axes, "include": includes, "exclude": excludes})
        jobs += f"{job}: {{runs-on: x, strategy: {{matrix: {matrix}}}}}\n"
    planned = plan(project, workflow(project, jobs))
    for job, case in cases.items():
        found = [(cell["name"], cell["matrix"]) for cell in planned[job]["cells"]]
        # As text, since Python takes 1 for True and ignores the order of keys.
        assert json.dumps(found) == json.dumps(model(job, *case)), case
