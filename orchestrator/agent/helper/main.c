/* The helper process. */
#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/data/json.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "orchestrator/agent/helper/cgroup.h"
#include "orchestrator/agent/helper/health.h"
#include "orchestrator/agent/helper/helper.h"
#include "orchestrator/agent/state/lock.h"
#include "orchestrator/agent/state/runner_dir.h"

enum { PROGRAM_SIZE_LIMIT = 256 << 20 };

static const struct value *own_groups(struct arena *arena)
{
    gid_t *ids = arena_new_array(arena, gid_t, NGROUPS_MAX);
    struct strings names = {0};
    for (int i = 0, count = getgroups(NGROUPS_MAX, ids); i < count; i++) {
        const struct group *group = getgrgid(ids[i]);
        if (group)
            array_push(arena, &names, arena_string(arena, group->gr_name));
    }
    return value_from_strings(arena, &names);
}

static bool is_readable(const char *path)
{
    return access(path, R_OK) == 0;
}

static bool is_writable(const char *path)
{
    return access(path, W_OK) == 0;
}

/* An owner can give itself any right. In a sticky folder, such as /tmp, others' files are safe. */
static bool controls_path_or_parent(const char *path)
{
    SCOPED_ARENA(scratch);
    for (const char *below = ""; !text_equal(path, below); path = path_folder(&scratch, below)) {
        struct stat status;
        if (stat(path, &status) == 0 &&
            (status.st_uid == geteuid() || (is_writable(path) && !(status.st_mode & S_ISVTX))))
            return true;
        below = path;
    }
    return false;
}

static bool is_replaceable(const char *path)
{
    char real[PATH_MAX];
    return controls_path_or_parent(path) || (realpath(path, real) && controls_path_or_parent(real));
}

static const struct value *filter_paths(struct arena *arena, const struct strings *paths,
                                        bool (*test)(const char *path))
{
    struct value *list = value_list(arena);
    array_each (path, paths)
        if (test(*path))
            value_append(arena, list, value_string(arena, *path));
    return list;
}

static const struct value *inspect(struct arena *arena, const struct value *request,
                                   struct error *error)
{
    (void)error;
    struct strings paths = value_get_strings(arena, request, "paths");
    struct value *reply = value_map(arena);
    value_put(arena, reply, "readable", filter_paths(arena, &paths, is_readable));
    value_put(arena, reply, "writable", filter_paths(arena, &paths, is_writable));
    value_put(arena, reply, "replaceable", filter_paths(arena, &paths, is_replaceable));
    value_put(arena, reply, "groups", own_groups(arena));
    return reply;
}

static const struct value *read_settings(struct arena *arena, const struct value *request,
                                         struct error *error)
{
    const char *runner_dir = value_get_text(request, "path", "");
    bool gated = value_get_flag(request, "gated");
    struct environment environment = environment_inherited(arena);
    int64_t id = 0;
    if (!runner_dir_add_variables(arena, &environment, runner_dir, error) ||
        (gated && !runner_dir_read_id(runner_dir, &id, error)))
        return NULL;
    struct value *reply = value_map(arena);
    value_put(arena, reply, "environment", value_from_strings(arena, &environment.entries));
    value_put_number(arena, reply, "id", (double)id);
    return reply;
}

/* This user cannot change the parent folder, so the slot removes the emptied folder. */
static const struct value *clear(struct arena *arena, const struct value *request,
                                 struct error *error)
{
    (void)error;
    file_remove_tree(value_get_text(request, "path", ""));
    return value_map(arena);
}

static bool copy_program(const char *from, const char *to, struct error *error)
{
    SCOPED_BUFFER(contents);
    if (!file_read(from, PROGRAM_SIZE_LIMIT, &contents, error))
        return false;
    SCOPED_DESCRIPTOR(file) = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRWXU);
    return (file >= 0 && descriptor_write(file, contents.bytes, contents.length)) ||
           error_system(error, "cannot write %s", to);
}

static bool make_link(const char *from, const char *to, struct error *error)
{
    return symlink(from, to) == 0 || error_system(error, "cannot make the link %s", to);
}

/*
 * The runner keeps its credentials and its work beside the real path of its own programs, so those
 * are copied. The rest, some hundreds of megabytes, is linked.
 */
static bool copy_runner(struct arena *arena, const char *runner_dir, struct error *error)
{
    const char *programs = path_join(arena, runner_dir, "bin");
    DIR *entries = opendir(programs);
    if (!entries)
        return error_system(error, "cannot read %s", programs);
    bool done = file_make_folders("bin", error) &&
                make_link(path_join(arena, runner_dir, "externals"), "externals", error);
    for (const struct dirent *entry; done && (entry = readdir(entries));) {
        const char *name = entry->d_name;
        const char *from = path_join(arena, programs, name);
        const char *to = path_join(arena, "bin", name);
        if (text_starts_with(name, "Runner."))
            done = copy_program(from, to, error);
        else if (*name != '.')
            done = make_link(from, to, error);
    }
    closedir(entries);
    return done;
}

/* run.sh is bypassed, because it restarts the listener after some failures and hides others. */
static const struct value *become_runner(struct arena *arena, const struct value *request,
                                         struct error *error)
{
    if (!copy_runner(arena, value_get_text(request, "path", ""), error))
        return NULL;
    const char *program = path_absolute(arena, RUNNER_LISTENER);
    execl(program, program, "run", NULL);
    error_system(error, "cannot run %s", program);
    return NULL;
}

static const struct task {
    const char *name;
    const struct value *(*run)(struct arena *arena, const struct value *request,
                               struct error *error);
    bool replies;
} tasks[] = {
    {"check", helper_health_check, true},
    {"watch", helper_health_watch, true},
    {"read-settings", read_settings, true},
    {"inspect", inspect, true},
    {"clear", clear, true},
    {"listen", become_runner, false},
};

static bool enter_folder(const char *folder, struct error *error)
{
    if (chdir(folder) != 0)
        return error_system(error, "cannot enter %s", folder);
    return file_make_folders("home", error) && file_make_folders("tmp", error);
}

static bool enter_context(struct arena *arena, const struct value *request, struct error *error)
{
    const char *lock = value_get_text(request, "lock", NULL);
    const char *cgroup = value_get_text(request, "cgroup", NULL);
    const char *folder = value_get_text(request, "folder", NULL);
    struct account account = {value_get_text(request, "name", ""),
                              (uid_t)value_get_number(request, "user", geteuid()),
                              (gid_t)value_get_number(request, "group", getegid()),
                              (gid_t)value_get_number(request, "own-group", 0)};
    os_program(); /* caches the path while this process may still read it */
    if (cgroup)
        cgroup_join(cgroup);
    if ((lock && !lock_take(lock, LOCK_SHARED_THROUGH_EXEC, error)) ||
        !account_become(&account, error))
        return false;
    environ = (char **)value_get_strings(arena, request, "environment").items;
    return !folder || enter_folder(folder, error);
}

/* The agent may have been started with a file open, even its token's. */
static void close_inherited(struct arena *arena)
{
    struct strings numbers = {0};
    glob_paths(arena, "/dev/fd", "*", false, &numbers);
    array_each (number, &numbers) {
        int descriptor = (int)strtol(*number, NULL, 10);
        if (descriptor > STDERR_FILENO)
            close(descriptor);
    }
}

static const struct task *find_task(const struct value *request)
{
    for (const struct task *task = tasks; task < tasks + COUNT_OF(tasks); task++)
        if (text_equal(task->name, value_get_text(request, "task", "")))
            return task;
    return NULL;
}

bool helper_main(const char *const *arguments, struct error *error)
{
    (void)arguments;
    static struct arena arena; /* static, because `environ` will point into it */
    const char *text = getenv(HELPER_REQUEST_VARIABLE);
    const struct value *request =
        text ? json_parse(&arena, text, strlen(text), (struct position){0}, error) : NULL;
    const struct task *task = find_task(request);
    if (!task)
        return error_set(error, STATUS_USAGE, "this command is for gridci's own use");
    close_inherited(&arena);
    if (task->replies && !message_open(error))
        return false;

    const struct value *reply =
        enter_context(&arena, request, error) ? task->run(&arena, request, error) : NULL;
    /* Exit handlers were registered with privileges that this process may no longer have. */
    if (reply) {
        message_send(reply);
        _exit(STATUS_PASSED);
    }
    fprintf(stderr, "%s\n", error->message);
    /* Never STATUS_MACHINE: GitHub's runner exits with that number to update itself. */
    _exit(error->status == STATUS_USAGE ? STATUS_USAGE : STATUS_FAILED);
}
