"""What one slot's job can see of another's, and its temporary folder."""

import os
import pwd
import shutil
import subprocess

from runner_host import JOB_USER

WARNING = "can read another's folder"
NOTICE = "a primary group with no name"


def test_slots_with_one_user_cannot_read_each_other(host, root):
    host.add_gpus(2)
    host.start_agent()
    secrets = 'echo key >.credentials; echo key >"$TMPDIR/key"'
    host.hold_job(f'{secrets}; echo "$PWD $TMPDIR /proc/$$" >$SHARED/where')
    folder, temporary, process = (host.shared / "where").read_text().split()
    paths = [f"{folder}/.credentials", f"{temporary}/key", f"{process}/cwd/.credentials"]
    paths += [f"{process}/root{folder}/.credentials", f"{process}/environ"]
    host.run_job(f"cat {' '.join(paths)} >$SHARED/seen 2>&1 || id -G >$SHARED/groups")
    assert (host.shared / "seen").read_text().splitlines() == [
        f"cat: {path}: Permission denied" for path in paths
    ]
    assert str(pwd.getpwnam(JOB_USER).pw_gid) in (host.shared / "groups").read_text().split()
    assert WARNING not in host.log and host.log.count(NOTICE) == 1
    host.release()
    host.stop_agent()
    assert host.leftovers() == []


def test_a_user_with_one_slot_keeps_its_primary_group(host, root):
    host.add_gpus(2)
    host.start_agent()
    host.wait(lambda: len(host.online) == 2)
    host.stop_agent()
    host.start_agent(user=["nobody", "daemon"])
    job = host.run_job('test "$(id -g)" = "$(id -g "$USER")" && ls ..')
    assert job.conclusion == "succeeded"
    assert host.log.count(NOTICE) == 1  # from the first start


def test_an_agent_without_root_says_that_it_cannot_keep_slots_apart(host):
    host.add_gpus(2)
    (host / "state").mkdir()
    for name in ["state", "token"] if JOB_USER else []:
        shutil.chown(host / name, JOB_USER)
    with open(host / "log", "w") as log:
        command = [host.program, *host.arguments(user=None)]
        options = {"stdout": log, "stderr": subprocess.STDOUT}
        host.start_as_job_user(*command, cwd=host.folder, env=host.variables, **options)
    host.wait(lambda: len(host.online) == 2)
    assert WARNING in host.log and "run the agent as root" in host.log


def test_tmpdir_leaves_room_for_a_socket_whatever_the_state_folder(host):
    bind = "import os, socket as s; s.socket(s.AF_UNIX).bind(os.environ['TMPDIR'] + '/' + 67 * 's')"
    command = f"/usr/bin/python3 {host.write('bind.py', bind)}"
    host.start_agent()
    job = host.run_job(f"{command}; {host.program} test --device cpu -- {command}")
    assert job.conclusion == "succeeded"
    host.stop_agent()
    assert host.leftovers() == []


def test_tools_that_follow_no_links_see_into_tmpdir(host):
    host.start_agent()
    job = host.run_job('touch "$TMPDIR/file" && find "$TMPDIR" -name file | grep -q .')
    assert job.conclusion == "succeeded"


def test_an_idle_runners_tmpdir_does_not_grow_old_enough_to_be_cleaned_away(host):
    host.start_agent(recheck="200ms")
    host.wait(lambda: host.online)
    (link,) = host.temporary_links()
    os.utime(link, (0, 0), follow_symlinks=False)
    host.wait(lambda: link.lstat().st_mtime > 0)
    assert host.temporary_links() == [link]


def test_the_runners_own_tmpdir_is_kept(host):
    host.set_job_variables(TMPDIR=host.shared)
    host.start_agent()
    assert host.run_job('test "$TMPDIR" = "$SHARED"').conclusion == "succeeded"
