#include "orchestrator/report/output/markdown.h"

#include <ctype.h>

#include "base/unicode.h"
#include "orchestrator/report/section.h"

/* GitHub's limits are 65,536 characters and 1 MiB. */
enum { LARGEST_PART = 65000, LARGEST_SUMMARY = 1000 << 10 };

/* An escape takes up to six bytes for one, and a finding must fit in a part. */
enum { LONGEST_LOG = 1500, LONGEST_FACT = 1000, LARGEST_FINDING = LARGEST_PART / 2 };

/* Further findings of a section are rows of a table. */
enum { FINDINGS_IN_FULL = 20, ROWS_OF_A_LONG_TAIL = 30 };

struct writer {
    struct arena *arena;
    struct strings parts;
    struct buffer part;
    struct buffer header; /* what the next block needs above it in a new part */
    bool header_written;
};

/* A colon or a dot may be a part of a link, as in "www.a" and "http://a". */
static bool may_be_markup(const char *c)
{
    if (*c == ':' || *c == '.')
        return c[1] && c[1] != ' ' && !(*c == '.' && isdigit((unsigned char)c[1]));
    return isascii(*c) && ispunct(*c) && !strchr(",/-=;'\"()%+", *c);
}

/* As character references, which Markdown and HTML both take for plain text. */
static void add_escaped(struct buffer *line, const char *text, const char *line_break)
{
    for (const char *c = text; *c; c++) {
        if (*c == '\n')
            buffer_add_text(line, line_break);
        else if (may_be_markup(c))
            buffer_format(line, "&#%d;", *c);
        else
            buffer_add_byte(line, *c);
    }
}

/* The fence has more backticks than the text has in a row. */
static void add_code_span(struct buffer *line, const char *text)
{
    SCOPED_BUFFER(fence);
    do
        buffer_add_byte(&fence, '`');
    while (strstr(text, fence.bytes));
    const char *margin = fence.length > 1 ? " " : "";
    buffer_format(line, "%s%s%s%s%s", fence.bytes, margin, text, margin, fence.bytes);
}

/* GitHub makes mentions and links even of escaped text, unless it is code. */
static void add_text(struct buffer *line, const char *text, bool verbatim)
{
    SCOPED_BUFFER(printable);
    unicode_add_printable(&printable, text, strnlen(text, LONGEST_FACT));
    text = buffer_text(&printable);
    bool code =
        *text && (verbatim || strpbrk(text, "@#") || strstr(text, "://") || strstr(text, "www."));
    /* A bar would end a table's entry, and GitHub's runner obeys "##[" anywhere in a line. */
    if (code && !strpbrk(text, "|\n") && !strstr(text, "##[")) {
        add_code_span(line, text);
        return;
    }
    buffer_add_text(line, code ? "<code>" : "");
    add_escaped(line, text, " ");
    buffer_add_text(line, code ? "</code>" : "");
}

static void end_part(struct writer *writer)
{
    array_push(writer->arena, &writer->parts, buffer_keep(&writer->part, writer->arena));
    buffer_truncate(&writer->part, 0);
    buffer_format(&writer->part, MARKDOWN_PART_MARK "%zu -->\n", writer->parts.count + 1);
    writer->header_written = false;
}

static void add_block(struct writer *writer, const struct buffer *block)
{
    if (writer->part.length + writer->header.length + block->length > LARGEST_PART)
        end_part(writer);
    if (!writer->header_written)
        buffer_add_text(&writer->part, buffer_text(&writer->header));
    writer->header_written = true;
    buffer_add_text(&writer->part, buffer_text(block));
}

static void start_section(struct writer *writer, const char *title, const char *size)
{
    buffer_truncate(&writer->header, 0);
    buffer_format(&writer->header, "\n### %s (%s)\n\n", title, size);
    writer->header_written = false;
}

static void add_table(struct writer *writer, const struct section *section)
{
    SCOPED_BUFFER(rule);
    for (const struct column *column = section->columns; column->key; column++) {
        if (!column_is_used(section, column))
            continue;
        buffer_add_text(&writer->header, "| ");
        add_text(&writer->header, column->heading, false);
        buffer_add_byte(&writer->header, ' ');
        buffer_add_text(&rule, column->type >= COLUMN_NUMBER ? "|--:" : "|---");
    }
    buffer_format(&writer->header, "|\n%s|\n", buffer_text(&rule));
    array_each (finding, &section->findings) {
        SCOPED_ARENA(scratch);
        SCOPED_BUFFER(row);
        if (section->truncated && finding - section->findings.items == ROWS_OF_A_LONG_TAIL) {
            buffer_format(&row, "\nThese are the first %d. The JSON has all.\n",
                          ROWS_OF_A_LONG_TAIL);
            add_block(writer, &row);
            break;
        }
        for (const struct column *column = section->columns; column->key; column++) {
            if (!column_is_used(section, column))
                continue;
            buffer_add_text(&row, row.length ? " | " : "| ");
            add_text(&row, column_text(&scratch, column, *finding), column->type == COLUMN_NAME);
        }
        buffer_add_text(&row, " |\n");
        add_block(writer, &row);
    }
}

static void add_finding(struct writer *writer, const struct finding *finding)
{
    SCOPED_BUFFER(block);
    buffer_add_text(&block, "#### ");
    add_text(&block, finding->title, true);
    buffer_add_text(&block, "\n\nIn all: ");
    add_text(&block, finding->extent, false);
    buffer_add_byte(&block, '\n');
    array_each (fact, &finding->facts) {
        if (block.length > LARGEST_FINDING)
            break;
        if (*fact->label)
            buffer_format(&block, "\n- **%s:** ", fact->label);
        else
            buffer_add_text(&block, fact[-1].verbatim ? ", " : "; ");
        add_text(&block, fact->text, fact->verbatim);
    }
    buffer_add_text(&block, "\n\n");
    if (finding->log) {
        SCOPED_BUFFER(log);
        size_t length = strlen(finding->log);
        size_t cut = length > LONGEST_LOG ? length - LONGEST_LOG : 0;
        unicode_add_printable(&log, finding->log + cut, length - cut);
        buffer_add_text(&block, "<details><summary>The end of one log</summary><pre>");
        add_escaped(&block, buffer_text(&log), "&#10;");
        buffer_add_text(&block, "</pre></details>\n\n");
    }
    add_block(writer, &block);
}

static void add_findings(struct writer *writer, const struct section *section)
{
    size_t count = section->findings.count;
    for (size_t i = 0; i < count && i < FINDINGS_IN_FULL; i++)
        add_finding(writer, section->findings.items[i]);
    if (count <= FINDINGS_IN_FULL)
        return;
    start_section(writer, arena_format(writer->arena, "%s: the rest", section->title),
                  arena_format(writer->arena, "%zu", count - FINDINGS_IN_FULL));
    buffer_add_text(&writer->header, "| what | in all | such as |\n|---|---|---|\n");
    for (size_t i = FINDINGS_IN_FULL; i < count; i++) {
        const struct finding *finding = section->findings.items[i];
        const struct fact *example = &finding->facts.items[0];
        SCOPED_BUFFER(row);
        buffer_add_text(&row, "| ");
        add_text(&row, finding->title, true);
        buffer_add_text(&row, " | ");
        add_text(&row, finding->extent, false);
        buffer_add_text(&row, " | ");
        add_text(&row, example->text, example->verbatim);
        buffer_add_text(&row, " |\n");
        add_block(writer, &row);
    }
}

static void add_heading(const struct report *report, struct buffer *part)
{
    const struct timeline *timeline = &report->timeline;
    if (report->topic) {
        buffer_add_text(part, "## ");
        add_text(part, report->topic, false);
        buffer_add_text(part, "\n\n");
        add_text(part, report->summary, false);
        buffer_add_byte(part, '\n');
        return;
    }
    buffer_format(part, "## gridci: %s\n\nThis is ", report_verdict(report));
    add_text(part, report_run_title(report, timeline->last), false);
    if (timeline->base != NO_RUN) {
        buffer_add_text(part, ", compared with ");
        add_text(part, report_run_title(report, timeline->base), false);
    }
    buffer_add_text(part, ".\n\n");
    add_text(part, report_headline(report), false);
    buffer_add_byte(part, '\n');
    if (report->change_summary)
        buffer_format(part, "\n**%s**\n", report->change_summary);
}

struct strings markdown_parts(const struct report *report)
{
    struct writer writer = {report->arena};
    add_heading(report, &writer.part);
    array_each (entry, &report->sections) {
        const struct section *section = *entry;
        start_section(&writer, section->title, section_size_text(report->arena, section));
        (section->columns ? add_table : add_findings)(&writer, section);
    }
    end_part(&writer);
    buffer_release(&writer.part);
    buffer_release(&writer.header);
    return writer.parts;
}

void markdown_add_summary(const struct report *report, struct buffer *summary)
{
    struct strings parts = markdown_parts(report);
    for (size_t i = 0; i < parts.count; i++) {
        if (summary->length + strlen(parts.items[i]) > LARGEST_SUMMARY) {
            buffer_format(summary,
                          "\n**This is %zu of %zu parts, as GitHub limits the size of a summary.** "
                          "`gridci report --out DIR` writes them all.\n",
                          i, parts.count);
            return;
        }
        buffer_add_text(summary, i ? "\n" : "");
        buffer_add_text(summary, parts.items[i]);
    }
}
