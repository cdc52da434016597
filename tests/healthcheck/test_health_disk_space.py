"""A host with no room: noticed before a run, and blamed for the failures that it explains."""

import pytest
from mocks import GIB, Machine, health

MIB = 1 << 20
NO_SPACE = "echo 'OSError: [Errno 28] No space left on device'; false"
NCCL = "echo 'Error while creating shared memory segment /dev/shm/nccl-x (size 9637888)'; false"


@pytest.mark.parametrize("variable", ["HOME", "XDG_CACHE_HOME", "HF_HOME", "TRITON_CACHE_DIR"])
def test_a_full_cache_warns_and_explains_only_a_failure_to_write(project, variable):
    Machine(project).set(volume_bytes=0)
    env = {variable: str(project.folder / "a-volume")}
    report = health(project, "--device", "cpu", env=env)
    assert report.troubles == {("caches", None): "warn"}
    assert "a-volume" in report.detail("caches")
    for script, status in [("true", 0), ("false", 1), (NO_SPACE, 3)]:
        project.configure({"a": script}, device="cpu")
        assert ("a-volume is full" in project.test(status=status, env=env).output) == (status == 3)


@pytest.mark.parametrize(
    "words", ["ENOSPC: no space left on device, write", "OSError: Not enough disk space. Needed: 1"]
)
def test_other_tools_words_for_a_full_cache_count(project, words):
    Machine(project).set(volume_bytes=0)
    project.configure({"a": f"echo '{words}'; false"}, device="cpu")
    run = project.test(status=3, env={"HF_HOME": str(project.folder / "a-volume")})
    assert "a-volume is full" in run.output


def test_a_cache_that_is_turned_off_needs_no_room(project):
    Machine(project).set(volume_bytes=64 * MIB)
    (project.folder / "a-volume").symlink_to("/dev/null")
    env = {"PIP_CACHE_DIR": str(project.folder / "a-volume")}
    assert health(project, "--device", "cpu", env=env).verdict == "healthy"


def test_a_volume_inside_the_cache_folder_counts(project):
    Machine(project).set(volume_bytes=0)
    (project.folder / "home/.cache/a-volume").mkdir(parents=True)
    report = health(project, "--device", "cpu", env={"HOME": str(project.folder / "home")})
    assert report.troubles == {("caches", None): "warn"}


@pytest.mark.parametrize(
    "script, room, status",
    [
        ("kill -BUS $$", 0, 3),
        ("kill -BUS $$", 64 * MIB, 1),
        ("USE; kill -BUS $$", 64 * MIB, 3),
        ("USE; kill -BUS $$", GIB, 1),
        ("USE; false", 64 * MIB, 1),
        ("kill -SEGV $$", 0, 1),
        (NO_SPACE, 0, 3),
        (NO_SPACE, 64 * MIB, 1),
        (f"echo writing /dev/shm/ring; {NO_SPACE}", 64 * MIB, 3),
        (f"USE; {NO_SPACE}", 64 * MIB, 3),
        (f"USE; {NO_SPACE}", 512 * MIB, 1),
        ("echo 'unable to allocate shared memory(shm) for file: Success (0)'; false", 64 * MIB, 3),
        ("echo 'unable to write to file </torch_12_34>'; false", 64 * MIB, 3),
        (NCCL, 512 * MIB, 3),
        (NCCL, 8 * GIB, 1),
    ],
)
def test_shared_memory_is_blamed_only_if_it_is_small_and_the_failure_fits(
    project, script, room, status
):
    machine = Machine(project)
    machine.set(shm_bytes=room)
    project.configure({"a": script.replace("USE", machine.command(shm_used=1))}, device="cpu")
    assert ("/dev/shm has too little room" in project.test(status=status).output) == (status == 3)


def test_a_quota_is_the_machines_though_the_disk_has_room(project):
    project.configure({"a": "echo 'cp: error writing: Disk quota exceeded'; false"}, device="cpu")
    assert "quota is used up" in project.test(status=3).output
