"""Histories with a planted fault, to bisect."""

import subprocess

from planning import git

SETUP = [{"name": "build", "run": "test ! -e broken"}]
SUITES = {"sum": "test ! -e bug || { echo 'expected 4, got 5'; false; }", "other": "true"}


class Commits:
    """`commits[N]` is the id of the Nth commit after the first, which has the project's files."""

    def __init__(self, project):
        self.project, self.ids = project, []
        if not (project / ".git").exists():
            self.git("init", "--quiet", "--initial-branch=main")

    def __getitem__(self, number):
        return self.ids[number]

    def git(self, *arguments):
        return git(self.project.folder, *arguments)

    def commit(self, subject):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", subject)
        return self.git("rev-parse", "HEAD")

    def add(self, count, files):
        """`files(N)` maps names to what commit N has in them, or to None to remove them."""
        if not self.ids:
            self.ids.append(self.commit("Start"))
        first, script = len(self.ids), ""
        for number in range(first, first + count):
            subject = f"Change {number}"
            script += "commit refs/heads/main\n"
            script += f"committer A <a@localhost> {2_000_000_000 + number} +0000\n"
            script += f"data {len(subject)}\n{subject}\n"
            script += f"from {self.ids[-1]}\n" if number == first else ""
            for name, text in files(number).items():
                added = f"M 100644 inline {name}\ndata {len(text or '')}\n{text}\n"
                script += f"D {name}\n" if text is None else added
        command = ["git", "fast-import", "--quiet"]
        subprocess.run(command, cwd=self.project.folder, input=script, text=True, check=True)
        self.git("reset", "--quiet", "--hard")
        self.ids += self.git("rev-list", "--reverse", f"{self.ids[-1]}..main").split()
        return self

    def plant(self, count, culprit, broken=(), **keys):
        if not (self.project / "gridci.yml").exists():
            self.project.configure(SUITES, **{"setup": SETUP, "health": False, **keys})
        return self.add(
            count,
            lambda n: {"bug": "" if n >= culprit else None, "broken": "" if n in broken else None},
        )

    def results(self, answer):
        """What each probe said, by the number of its commit."""
        return {self.ids.index(probe["commit"]): probe["result"] for probe in answer["probes"]}

    def range(self, answer):
        return [self.ids.index(commit["id"]) for commit in answer["range"]]
