#include "runners/compare/old.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "matrix/project/project.h"
#include "results/run.h"
#include "runners/compare/worktree.h"

#define LOCK ".lock"

enum { DAYS_KEPT = 7, LARGEST_LOCK = 16 << 20 };

/* A job in a container without git has its files, but no repository. */
static const char *find_root(struct arena *arena, const char *folder)
{
    const char *workspace = path_resolve(arena, getenv("GITHUB_WORKSPACE") ?: "");
    const char *root = path_find_above(arena, folder, ".git");
    bool is_nearer = strlen(workspace) > strlen(root ?: "/") && path_is_within(folder, workspace);
    return is_nearer ? workspace : root ?: folder;
}

static int take_lock(const char *path)
{
    int lock = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (lock >= 0 && (flock(lock, LOCK_EX | LOCK_NB) != 0 || futimens(lock, NULL) != 0))
        descriptor_close(&lock);
    return lock;
}

static void remove_unused(const char *cache)
{
    SCOPED_ARENA(scratch);
    struct strings locks = {0};
    glob_paths(&scratch, cache, "*" LOCK, false, &locks);
    array_each (name, &locks) {
        const char *path = path_join(&scratch, cache, *name);
        struct stat status;
        if (stat(path, &status) != 0 ||
            difftime(time(NULL), status.st_mtime) < DAYS_KEPT * SECONDS_PER_DAY)
            continue;
        SCOPED_DESCRIPTOR(lock) = take_lock(path);
        if (lock >= 0 && file_remove_tree(arena_copy(&scratch, path, strlen(path) - strlen(LOCK))))
            unlink(path);
    }
}

/*
 * The checkout is kept, so that the next build there is incremental. It lies outside the project,
 * where builds that search for sources would find it, and its tools would find the project's
 * configuration.
 */
static const char *choose_place(struct arena *arena, const char *scratch, struct old_commit *old)
{
    const char *base = getenv("XDG_CACHE_HOME") ?: "";
    if (*base != '/')
        base = path_join(arena, getenv("HOME") ?: ".", ".cache");
    const char *cache = path_join(arena, base, "gridci/against");
    struct hash hash = hash_start();
    hash_add_text(&hash, old->roots.new);
    const char *name = hash_finish_hex(&hash, arena);
    const char *lock = arena_format(arena, "%s/%.12s" LOCK, cache, name);
    if (*cache == '/' && !path_is_within(path_resolve(arena, base), old->roots.new) &&
        file_make_folders(cache, &(struct error){0}))
        old->lock = take_lock(lock);
    if (old->lock < 0)
        return path_join(arena, path_resolve(arena, scratch), "against");
    remove_unused(cache);
    SCOPED_BUFFER(text);
    file_read(lock, LARGEST_LOCK, &text, &(struct error){0});
    old->once_shared = text_split(arena, buffer_text(&text), "\n");
    return arena_format(arena, "%s/%.12s", path_resolve(arena, cache), name);
}

void old_discard(struct arena *arena, const struct old_commit *old, const struct strings *shared)
{
    if (old->lock < 0)
        return;
    file_remove_tree(old->roots.old);
    const char *lines = text_join(arena, shared, "\n");
    if (ftruncate(old->lock, 0) == 0)
        descriptor_write(old->lock, lines, strlen(lines));
}

/* Paths that the old checkout lacks, such as the user's data or environment, are not moved. */
static const char *move_paths(struct arena *arena, const struct roots *roots, const char *text)
{
    SCOPED_BUFFER(moved);
    for (const char *path; (path = strstr(text, roots->new));) {
        const char *rest = path + strlen(roots->new);
        const char *below = arena_copy(arena, rest, strcspn(rest, ":; \t\n\"'"));
        bool moves = (path == text || strchr(":;= \t\n\"'IL", path[-1])) && strchr("/", *below) &&
                     !text_starts_with(path, roots->old) &&
                     file_exists(arena_format(arena, "%s%s", roots->old, below));
        buffer_format(&moved, "%.*s%s", (int)(path - text), text, moves ? roots->old : roots->new);
        text = rest;
    }
    return arena_format(arena, "%s%s", buffer_text(&moved), text);
}

const struct value *old_variables(struct arena *arena, const struct roots *roots,
                                  const struct environment *environment)
{
    struct value *variables = value_map(arena);
    variables->exact_keys = true;
    const struct value *all = environment_to_value(arena, environment);
    array_each (variable, &all->members) {
        const char *moved = move_paths(arena, roots, variable->value->text);
        if (!text_equal(moved, variable->value->text))
            value_put_text(arena, variables, variable->key, moved);
    }
    return variables;
}

static void move_words(struct arena *arena, const struct roots *roots, struct strings *words)
{
    struct strings moved = {0};
    array_each (word, words)
        array_push(arena, &moved, move_paths(arena, roots, *word));
    *words = moved;
}

static const char *move_folder(struct arena *arena, const struct roots *roots, const char *folder)
{
    const char *real = path_resolve(arena, folder);
    return path_is_within(real, roots->new)
               ? arena_format(arena, "%s%s", roots->old, real + strlen(roots->new))
               : folder;
}

/* A command after -- has the settings of a suite of its kind, which the old file may change. */
static void put_command(struct arena *arena, const struct roots *roots, struct suite suite,
                        struct cell *cell)
{
    suite.folder = move_folder(arena, roots, suite.folder);
    suite.activate.folder = suite.folder;
    suite.settings = cell->settings;
    move_words(arena, roots, &suite.command);
    move_words(arena, roots, &suite.wrapper);
    move_words(arena, roots, &suite.subjects);
    move_words(arena, roots, &suite.arguments);
    move_words(arena, roots, &suite.include);
    array_each (model, &cell->suites) {
        if (!suite.at.file || !text_equal(model->name, suite.name))
            continue;
        suite.activate = model->activate;
        suite.settings = model->settings;
        suite.flags = model->flags;
        suite.libraries = model->libraries;
        suite.defines = model->defines;
    }
    cell->suites = (struct suites){0};
    array_push(arena, &cell->suites, suite);
}

/* NULL if the file cannot be read as a project, or lacks the cell. */
static struct cell *cell_of_file(struct arena *arena, const char *path,
                                 const struct project_options *options, const struct cell *new)
{
    struct project *project = arena_new(arena, struct project);
    if (!project_load(arena, path, options, project, &(struct error){0}))
        return NULL;
    array_each (cell, &project->cells)
        if (!new->matrix->members.count ? project->cells.count == (size_t)cell->settings.shards
                                        : matrix_values_equal(new->matrix, cell->matrix))
            return cell_copy(arena, cell);
    return NULL;
}

static struct cell *cell_of_project(struct arena *arena, const struct roots *roots,
                                    const struct project *project, const struct cell *new,
                                    const char *folder)
{
    struct project_options options = project->options;
    options.folder = folder;
    options.trigger.ignore_unknown_inputs = true;
    options.trigger.set = (struct strings){0};
    array_append(arena, &options.trigger.set, &project->options.trigger.set);
    array_push(arena, &options.trigger.set, arena_format(arena, "github.workspace=%s", roots->old));

    const char *name = path_name(path_absolute(arena, project->path));
    return cell_of_file(arena, path_join(arena, folder, name), &options, new)
               ?: cell_of_file(arena, project->path, &options, new);
}

/* A build starts from this process's own variables. */
static void move_build(struct arena *arena, const struct roots *roots, struct cell *cell)
{
    struct environment inherited = environment_inherited(arena);
    struct value *variables = value_copy(arena, old_variables(arena, roots, &inherited));
    value_put_all(arena, variables, cell->build->env ?: &value_null);
    struct cell_build *build = arena_new(arena, struct cell_build);
    *build = *cell->build;
    build->env = variables;
    cell->build = build;
}

static bool check_out(struct arena *arena, struct supervisor *supervisor, const char *revision,
                      const char *given, struct old_commit *old, struct error *error)
{
    struct loop *loop = &supervisor->loop;
    struct roots *roots = &old->roots;
    if (given) {
        roots->old = path_resolve(arena, given);
        if (file_exists(path_join(arena, given, ".git")))
            old->id = worktree_resolve(arena, loop, given, "HEAD", error);
        return (file_is_folder(given) && !path_is_within(roots->old, roots->new) &&
                !path_is_within(roots->new, roots->old)) ||
               error_set(error, STATUS_USAGE, "--against-dir must be a folder apart from %s",
                         roots->new);
    }
    if (!(old->id = worktree_resolve(arena, loop, roots->new, revision, error)))
        return error_wrap(error, "--against");
    roots->old = choose_place(arena, supervisor->scratch, old);
    return worktree_check_out(arena, loop, roots->new, old->id, roots->old, error);
}

bool old_open(struct arena *arena, struct supervisor *supervisor, const struct cell *cell,
              const struct run_options *options, struct old_commit *old, struct error *error)
{
    *old = (struct old_commit){.roots.new = find_root(arena, path_resolve(arena, cell->folder)),
                               .lock = -1};
    if (!check_out(arena, supervisor, cell->settings.against, options->against_dir, old, error))
        return false;
    const char *folder = move_folder(arena, &old->roots, cell->folder);
    if (file_is_folder(folder))
        old->cell = options->project
                        ? cell_of_project(arena, &old->roots, options->project, cell, folder)
                        : cell_copy(arena, cell);
    if (!old->cell)
        return true;
    old->cell->folder = folder;
    if (cell->suites.count && cell->suites.items[0].from_command_line)
        put_command(arena, &old->roots, cell->suites.items[0], old->cell);
    old->cell->shard = cell->shard;
    old->cell->settings.shards = cell->settings.shards;
    struct strings names = cell_suite_names(arena, cell);
    if (cell->lacks_suites)
        cell_keep_suites(arena, old->cell, &names);
    if (old->cell->build)
        move_build(arena, &old->roots, old->cell);
    return true;
}
