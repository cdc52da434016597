/*
 * A report: sections of findings, the most urgent first. Each finding has its data, for JSON,
 * and its texts, which the terminal, Markdown and the page each lay out.
 */
#pragma once

#include "matrix/project/project.h"
#include "orchestrator/git/git.h"
#include "orchestrator/report/timeline/series.h"

/* Where the page can show more. */
struct link {
    const struct track *track; /* NULL: nowhere */
    ptrdiff_t run;
    size_t test;
    size_t metric; /* or 0 */
};

struct fact {
    const char *label; /* empty for a further line of the fact before */
    const char *text;
    bool verbatim; /* a name or a command, rather than prose */
};

/* In a section that has columns, only its data and link are used. */
struct finding {
    struct value *data;
    struct link link;
    const struct value *row; /* what the columns show, where that is not `data` */
    double weight;           /* for section_sort */
    const char *title;
    const char *extent;            /* such as "300 tests on 5 cells" */
    struct ARRAY_OF(size_t) tests; /* all of them, each once */
    struct ARRAY_OF(struct fact) facts;
    const char *log; /* the end of a log, or NULL */
};

/* Lists of these end with one that has no key. */
struct column {
    const char *key; /* in a finding's data */
    const char *heading;
    enum column_type {
        COLUMN_NAME, /* a text or a list of them, verbatim */
        COLUMN_TEXT,
        COLUMN_NUMBER, /* this and those after it are aligned on the right */
        COLUMN_SECONDS,
        COLUMN_SHARE, /* 0.25 is "25%" */
    } type;
};

enum tone { TONE_BAD, TONE_WARNING, TONE_GOOD, TONE_PLAIN };

struct section {
    const char *key; /* in JSON */
    const char *title;
    enum tone tone;
    const struct column *columns; /* NULL unless it is a table */
    bool truncated;               /* only its first rows are shown by default */
    size_t failures;              /* if its findings are the causes of so many; or 0 */
    struct ARRAY_OF(struct finding *) findings;
};

struct report {
    struct arena *arena;
    struct timeline timeline;
    const struct checkout *checkout; /* while it is made; NULL outside a repository */
    const char *config;              /* for commands, or NULL */
    const struct project *project;   /* or NULL */
    const struct matrix_run *given;  /* as in the request */

    enum status status;
    const char *problem; /* of the run as a whole, or NULL */
    struct ARRAY_OF(struct section *) sections;
    struct series_list series;
    const char *change_summary; /* such as "No new failures."; or NULL */

    /* A report on coverage or cost has these in place of a verdict. */
    const char *topic, *summary;
    struct value *data; /* the keys that its JSON has besides the sections */
};

struct report_request {
    int64_t row;                /* of the run in the history, or 0 */
    const char *run;            /* otherwise, as timeline_find_run takes it; NULL for the latest */
    const char *base;           /* likewise, or NULL */
    const char *project_folder; /* git is asked for commits there */
    const char *config;
    const char *base_branch;       /* if the run is a pull request's; or NULL */
    const struct project *project; /* or NULL */
    /* The run of `row` as it was just read, which gives the verdict; or NULL. */
    const struct matrix_run *given;
};

/* Chooses the runs and gives the verdict, but adds no section. The report uses the archive. */
bool report_start(struct archive *archive, const struct report_request *request,
                  struct report *report, struct error *error);

/* "passed", "failed" or "machine". */
const char *report_verdict(const struct report *report);

/* Such as "run 60, 2026-03-01, main at 1a2b3c4". */
const char *report_run_title(const struct report *report, ptrdiff_t run);

/* Such as "Cells: 2 failed, 12 passed. Tests: 3 failed, 55000 passed.". */
const char *report_headline(const struct report *report);

struct value *report_to_value(const struct report *report);

/* Whether any finding has something to put there. */
bool column_is_used(const struct section *section, const struct column *column);

/* The finding's text in that column. */
const char *column_text(struct arena *arena, const struct column *column,
                        const struct finding *finding);
