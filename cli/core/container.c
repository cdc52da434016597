#include "cli/core/container.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/data/json.h"
#include "base/file.h"
#include "base/os.h"
#include "base/path.h"
#include "base/process/spawn.h"
#include "base/text.h"
#include "cli/core/attached.h"
#include "cli/core/request.h"
#include "matrix/choice/choose.h"
#include "matrix/expr/field.h"

#define RUNNER "gridci-runner"
#define RUNNER_INSIDE "/.gridci/" RUNNER

struct launch {
    struct invocation *invocation;
    const struct project *project;
    const struct cell *cell;
    unsigned command;
    const char *out; /* or NULL */
    bool attached;

    struct strings words;
    struct environment environment;
};

static void add(struct launch *launch, const char *option, const char *value)
{
    options_add_word(launch->invocation->arena, &launch->words, option, value);
}

static void mount(struct launch *launch, const char *folder)
{
    add(launch, "--volume", arena_format(launch->invocation->arena, "%s:%s", folder, folder));
}

static const char *find_runner(struct arena *arena, const struct environment *environment)
{
    char own[PATH_MAX];
    const char *beside =
        realpath(os_program(), own) ? path_join(arena, path_folder(arena, own), RUNNER) : "";
    return file_is_program(beside) ? beside
                                   : environment_find_program(arena, environment, ".", RUNNER);
}

/* A secret goes by its name alone, as other users can read a command line. */
static bool add_cells_own(struct launch *launch, struct error *error)
{
    struct arena *arena = launch->invocation->arena;
    const struct value *container = launch->cell->placement.container;
    const struct value *variables = NULL;
    struct strings volumes = {0}, ports = {0};
    if (!field_variables(arena, value_get(container, "env"), "env", &variables, error) ||
        !field_strings(arena, value_get(container, "volumes"), "volumes", &volumes, error) ||
        !field_strings(arena, value_get(container, "ports"), "ports", &ports, error))
        return false;
    array_each (variable, &(variables ?: &value_null)->members)
        add(launch, "--env", arena_format(arena, "%s=%s", variable->key, variable->value->text));
    array_each (name, &launch->cell->secrets)
        add(launch, "--env", *name);
    array_each (volume, &volumes)
        add(launch, "--volume", *volume);
    array_each (port, &ports)
        add(launch, "--publish", *port);
    return field_words(arena, value_get(container, "options"), "options", &launch->words, error);
}

static bool add_arguments(struct launch *launch, struct error *error)
{
    static const char *const replaced[] = {"container", "cell",    "only", "out",
                                           "failed-in", "options", NULL};
    struct invocation *invocation = launch->invocation;
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    bool is_test = launch->command == FOR_TEST;
    array_push(arena, &launch->words, is_test ? "test" : "exec");
    add(launch, "--cell", choose_exact_argument(arena, launch->project, launch->cell));
    add(launch, "--out", launch->out);
    array_each (given, &options->given)
        if (given->commands & launch->command && text_index(given->name, replaced) < 0 &&
            !(is_test && given->commands & FOR_SENDING) &&
            !(!launch->attached && text_equal(given->name, "json")))
            options_spell(arena, given, &launch->words);
    const char *request = is_test ? request_make(invocation, launch->project->folder, error) : "";
    add(launch, "--options", request && *request ? request : NULL);
    if (!is_test) {
        array_push(arena, &launch->words, "--");
        array_each (word, &options->after_dashes)
            array_push(arena, &launch->words, *word);
    }
    return request;
}

static bool prepare(struct launch *launch, struct error *error)
{
    struct arena *arena = launch->invocation->arena;
    const struct value *container = launch->cell->placement.container;
    const struct value *github = value_get(launch->project->source->contexts, "github");
    const char *checkout = value_get_text(github, "workspace", launch->project->folder);
    struct environment *environment = &launch->environment;
    *environment = environment_inherited(arena);
    const char *engine = environment_find_program(arena, environment, ".", "docker")
                             ?: environment_find_program(arena, environment, ".", "podman");
    const char *runner = find_runner(arena, environment);
    if (!container)
        return error_set(error, STATUS_USAGE, "--container: the cell '%s' has no container",
                         launch->cell->name);
    if (!engine || !runner)
        return error_set(error, STATUS_MACHINE, "--container needs %s on the PATH",
                         engine ? RUNNER : "docker or podman");
    if (launch->out && !file_make_folders(launch->out, error))
        return false;

    add(launch, engine, "run");
    add(launch, "--rm", "--init");
    if (launch->attached && launch->command == FOR_EXEC)
        array_push(arena, &launch->words,
                   isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) ? "-it" : "-i");
    mount(launch, checkout);
    if (launch->out && text_starts_with(path_between(arena, checkout, launch->out), ".."))
        mount(launch, launch->out);
    add(launch, "--volume", arena_format(arena, "%s:" RUNNER_INSIDE ":ro", runner));
    add(launch, "--workdir", path_absolute(arena, "."));
    if (!add_cells_own(launch, error))
        return false;
    add(launch, "--entrypoint", RUNNER_INSIDE);
    add(launch, value_get_text(container, "image", ""), CONTAINED_COMMAND);
    add(launch, launch->invocation->program, checkout);
    return add_arguments(launch, error);
}

bool container_run(struct invocation *invocation, const struct project *project,
                   const struct cell *cell, unsigned command, struct error *error)
{
    const char *out = invocation->options.out;
    struct launch launch = {
        invocation, project, cell, command, out ? path_absolute(invocation->arena, out) : NULL,
        true};
    struct loop loop;
    struct attached engine;
    pid_t id;
    if (!prepare(&launch, error) || !loop_open(&loop, error) ||
        !spawn_attached(&(struct command){launch.words.items, &launch.environment}, &id, error))
        return false;
    attached_watch(&loop, &engine, id, true);
    attached_wait(&loop, &engine);
    invocation->status = engine.status;
    /* docker's own failures are 125 to 127. */
    bool is_ours = engine.status <= STATUS_MACHINE || engine.status > STATUS_SIGNAL;
    return is_ours || command == FOR_EXEC ||
           error_set(error, STATUS_MACHINE, "the container of '%s' did not start", cell->name);
}

const struct command *container_command(struct invocation *invocation,
                                        const struct project *project, const struct cell *cell,
                                        const char *out, struct error *error)
{
    struct arena *arena = invocation->arena;
    struct launch *launch = arena_new(arena, struct launch);
    *launch = (struct launch){invocation, project, cell, FOR_TEST, path_absolute(arena, out)};
    invocation->options.of_run = true;
    if (!prepare(launch, error))
        return NULL;
    struct command *command = arena_new(arena, struct command);
    *command = (struct command){launch->words.items, &launch->environment};
    return command;
}

/* nftw has no other way to pass these. */
static struct stat owner;
static time_t started;

static int give_back(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)place;
    if (type != FTW_NS && status->st_uid == geteuid() && status->st_ctime >= started)
        return lchown(path, owner.st_uid, owner.st_gid) != 0 && errno == EPERM;
    return 0;
}

void container_give_back(const char *folder, time_t since)
{
    enum { OPEN_FOLDERS = 32 };
    started = since - 1; /* a file's time may be that coarse */
    if (stat(folder, &owner) == 0 && owner.st_uid != geteuid())
        nftw(folder, give_back, OPEN_FOLDERS, FTW_PHYS | FTW_MOUNT);
}
