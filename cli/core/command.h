/* What a command is, and what all of them share. */
#pragma once

#include "base/terminal/terminal.h"
#include "cli/core/options.h"
#include "matrix/project/project.h"
#include "results/failures.h"

struct invocation {
    struct arena *arena;
    const char *program; /* as the user called it */
    bool is_contained;   /* by --container */
    struct options options;
    struct terminal terminal; /* for people: stdout, or stderr with --json */
    struct failures failures; /* to repeat; no cells: all is to run */
    int status;               /* to exit with, unless the command returns an error */
};

struct cli_command {
    const char *name;
    unsigned bit; /* FOR_... */
    const char *operands;
    size_t most_operands;
    bool takes_dashes;
    const char *summary;
    const char *examples; /* lines of arguments */
    bool (*run)(struct invocation *invocation, struct error *error);
};

/* gridci's own children are this same program, started with one of these. */
struct child_command {
    const char *name;
    bool (*run)(const char *const *arguments, struct error *error);
    bool speaks; /* as base/process/message.h says */
};

extern const struct cli_command init_command, plan_command, eval_command, health_command,
    build_command, test_command, run_command, exec_command, dispatch_command, watch_command,
    bisect_command, report_command, agent_command;

/* Each of the two programs has its own lists, which end with an empty entry. */
extern const struct cli_command *const commands[];
extern const struct child_command own_child_commands[];

/* The file that --config names, or else the nearest project file; NULL and an error if none. */
const char *command_project_path(struct invocation *invocation, struct error *error);

/* Gives a --config NAME.gridci.yml its own history and workflows, unless options name others. */
bool command_follow_project_name(struct invocation *invocation, unsigned command,
                                 struct error *error);

struct project_options command_project_options(const struct invocation *invocation);

/* Loads that project with those options. */
bool command_load_project(struct invocation *invocation, struct project *project,
                          struct error *error);

/* The same, and picks the one cell that --only and --cell leave. */
const struct cell *command_load_cell(struct invocation *invocation, struct project *project,
                                     struct error *error);

bool command_print_json(const struct value *document, struct error *error);

/* Drops the cells that have none of the failures that are to be repeated, if there are such. */
bool command_choose_failed(struct invocation *invocation, struct project *project,
                           struct error *error);
bool command_refuse_unfailed(struct invocation *invocation, struct error *error);

/* The options that decide how the tests run, with the event and the inputs. `project` may be NULL.
 */
struct strings command_options_to_record(struct invocation *invocation,
                                         const struct project *project);

/* A command line that tests this cell again as it is tested now. `project` may be NULL. */
const char *command_to_repeat(struct invocation *invocation, const struct project *project,
                              const struct cell *cell);

/* The default results folder of a cell, or under `parent` if that is not NULL. */
const char *command_results_folder(struct invocation *invocation, const struct project *project,
                                   const struct cell *cell, const char *parent,
                                   struct error *error);
