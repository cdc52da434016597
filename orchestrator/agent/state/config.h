/* The agent's options, and its log. */
#pragma once

#include "base/terminal/terminal.h"
#include "matrix/project/settings.h"
#include "orchestrator/github/site.h"

#define AGENT_DEFAULT_STATE "/var/lib/gridci-agent"

/* What the operator asked for. Paths are absolute. */
struct agent {
    struct github_site site;
    const char *org;        /* or NULL, for the runners of the site's repository */
    const char *token_file; /* or else `token_command` */
    const char *token_command;
    int runner_group;
    struct strings labels;
    const char *gate_label; /* if set, others register and start the runner */

    const char *runner_dir;
    const char *state_dir;
    struct strings users; /* none, one for all slots, or one for each */
    const char *on_change;

    enum device_kind kind;
    const char *model;  /* that the devices must be, or NULL */
    const char *config; /* the file that gave the next two, or NULL */
    enum health_level level;
    const struct value *policies;
    int slot_size;
    double probe_timeout;
    double recheck;
    double first_retry;

    bool verbose;
    struct terminal *log;
};

/* Writes a line of the log, about one slot or, with a negative `slot`, about the machine. */
void agent_log(const struct agent *agent, int slot, enum style style, const char *format, ...)
    PRINTF_LIKE(4);
