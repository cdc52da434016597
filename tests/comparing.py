"""A project whose benchmark gives the numbers that its files hold, so that no test is timed."""

from planning import commit

BENCH = r"""
    while read -r name value unit better; do
        printf '{"name": "%s", "value": %s, "unit": "%s", "better": "%s"}\n' \
            "$name" "$value" "$unit" "${better:-lower}"
    done <"${1:-numbers}" >>"$GRIDCI_METRICS"
"""


def two_versions(project, old="time 100 us", new="time 110 us", suites=None, **keys):
    """Commits the old numbers, and leaves the new ones as an edit. Returns the commit."""
    project.script("bench", BENCH)
    project.configure(suites or {"bench": "./bench"}, **{"health": False, **keys})
    project.write("numbers", old + "\n")
    base = commit(project)
    project.write("numbers", new + "\n")
    return base


def findings(run):
    return {each["metric"]: (each["ratio"], each["finding"]) for each in run.result["against"]}
