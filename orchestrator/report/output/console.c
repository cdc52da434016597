#include "orchestrator/report/output/console.h"

#include <sys/param.h>

#include "base/terminal/table.h"
#include "orchestrator/report/section.h"

static const size_t most_findings[] = {
    [REPORT_BRIEF] = 3, [REPORT_USUAL] = 10, [REPORT_FULL] = SIZE_MAX};

static const enum style styles[] = {[TONE_BAD] = STYLE_RED,
                                    [TONE_WARNING] = STYLE_YELLOW,
                                    [TONE_GOOD] = STYLE_GREEN,
                                    [TONE_PLAIN] = STYLE_BOLD};

static void print_table(const struct section *section, size_t count, struct terminal *terminal)
{
    SCOPED_ARENA(scratch);
    struct table table = {.arena = &scratch};
    table_start_row(&table);
    for (const struct column *column = section->columns; column->key; column++)
        if (column_is_used(section, column))
            table_add(&table, STYLE_DIM, column->heading);
    for (size_t i = 0; i < count; i++) {
        table_start_row(&table);
        for (const struct column *column = section->columns; column->key; column++)
            if (column_is_used(section, column))
                table_add(&table, STYLE_PLAIN,
                          column_text(&scratch, column, section->findings.items[i]));
    }
    table_print(&table, terminal, "  ");
}

static void print_finding(const struct finding *finding, bool with_log, struct terminal *terminal)
{
    SCOPED_ARENA(scratch);
    struct table title = {.arena = &scratch};
    table_start_row(&title);
    table_add(&title, STYLE_BOLD, finding->title);
    table_add(&title, STYLE_DIM, arena_format(&scratch, "(%s)", finding->extent));
    table_print(&title, terminal, "  ");

    struct table facts = {.arena = &scratch};
    array_each (fact, &finding->facts) {
        table_start_row(&facts);
        table_add(&facts, STYLE_DIM, fact->label);
        table_add(&facts, STYLE_PLAIN, fact->text);
    }
    table_print(&facts, terminal, "    ");
    if (with_log && finding->log)
        terminal_quote(terminal, "    | ", finding->log, strlen(finding->log));
}

static void print_section(const struct section *section, enum report_detail detail,
                          struct terminal *terminal)
{
    SCOPED_ARENA(scratch);
    size_t total = section->findings.count;
    bool whole = section->tone == TONE_PLAIN && !section->truncated;
    size_t count = whole ? total : MIN(total, most_findings[detail]);
    terminal_print(terminal, styles[section->tone], "\n%s", section->title);
    terminal_print(terminal, STYLE_DIM, " (%s)\n", section_size_text(&scratch, section));
    if (section->columns)
        print_table(section, count, terminal);
    for (size_t i = 0; !section->columns && i < count; i++) {
        terminal_print(terminal, STYLE_PLAIN, "%s", i ? "\n" : "");
        print_finding(section->findings.items[i], detail != REPORT_BRIEF, terminal);
    }
    if (count < total)
        terminal_print(terminal, STYLE_DIM, "  and %zu more, which `gridci report -v` shows\n",
                       total - count);
}

static void print_heading(const struct report *report, struct terminal *terminal)
{
    const struct timeline *timeline = &report->timeline;
    if (report->topic) {
        terminal_print(terminal, STYLE_BOLD, "%s\n", report->topic);
        terminal_print(terminal, STYLE_PLAIN, "%s\n", report->summary);
        return;
    }
    enum tone tone = report->status == STATUS_PASSED   ? TONE_GOOD
                     : report->status == STATUS_FAILED ? TONE_BAD
                                                       : TONE_WARNING;
    terminal_print(terminal, styles[tone], "%s", report_verdict(report));
    terminal_print(terminal, STYLE_BOLD, ": %s\n", report_run_title(report, timeline->last));
    terminal_print(terminal, STYLE_PLAIN, "%s\n", report_headline(report));
    if (timeline->base != NO_RUN)
        terminal_print(terminal, STYLE_DIM, "Compared with %s.\n",
                       report_run_title(report, timeline->base));
    if (report->change_summary)
        terminal_print(terminal, STYLE_PLAIN, "%s\n", report->change_summary);
}

void report_print(const struct report *report, enum report_detail detail, struct terminal *terminal)
{
    if (detail != REPORT_BRIEF)
        print_heading(report, terminal);
    else if (report->problem)
        terminal_print(terminal, STYLE_RED, "%s\n", report->problem);
    array_each (section, &report->sections)
        if ((*section)->findings.count &&
            (detail != REPORT_BRIEF || (*section)->tone != TONE_PLAIN))
            print_section(*section, detail, terminal);
}
