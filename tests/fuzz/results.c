/* Whatever passes for a result.json, a journal or JUnit can be recorded and reported on. */
#include "results/files.h"

#include <fcntl.h>
#include <git2.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/path.h"
#include "orchestrator/history/history.h"
#include "orchestrator/lazy/lazy.h"
#include "orchestrator/report/findings/findings.h"
#include "orchestrator/report/output/markdown.h"
#include "orchestrator/report/page/page.h"
#include "results/junit.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static void report_on(struct matrix_run *run)
{
    SCOPED_DATABASE(history);
    struct archive archive;
    SCOPED_BUFFER(text);
    struct report report;
    struct error error;
    if (!history_open(&history, NULL, &error))
        abort();
    history_record(&history, run);
    archive_open(&archive, run->arena, &history);
    if (!report_make(&archive, &(struct report_request){.project_folder = "/"}, &report, &error))
        abort();
    struct page_options options = {0};
    if (!groups_make(run->arena, &archive.tests, NULL, &options.groups, &error))
        abort();
    page_add(&report, &options, &text);
    markdown_add_summary(&report, &text);
    FILE *nowhere = fopen("/dev/null", "we");
    if (!nowhere)
        abort();
    junit_write_run(run, nowhere);
    fclose(nowhere);
    if (!database_check(&history, &error))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    LAZY(git_libgit2_init)(); /* never shut down, or each report would load its certificates anew */
    SCOPED_ARENA(arena);
    struct error error;
    struct matrix_run run = {.arena = &arena};
    struct cell_results results = {0};
    char folder[] = "/tmp/gridci-fuzz-XXXXXX";
    if (!mkdtemp(folder))
        abort();
    const char *name = !length || bytes[0] != '{'              ? "junit.xml"
                       : memmem(bytes, length, "\"event\"", 7) ? "events.jsonl"
                                                               : "result.json";
    SCOPED_DESCRIPTOR(file) = creat(path_join(&arena, folder, name), 0600);
    if (descriptor_write(file, bytes, length) && results_read(&arena, folder, &results, &error) &&
        results.count) {
        matrix_run_add(&run, results.items[0], NULL);
        report_on(&run);
    }
    file_remove_tree(folder);
    return 0;
}
