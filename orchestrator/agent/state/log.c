#include <stdlib.h>

#include "base/timestamp.h"
#include "orchestrator/agent/state/config.h"

void agent_log(const struct agent *agent, int slot, enum style style, const char *format, ...)
{
    SCOPED_ARENA(scratch);
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(&scratch, format, arguments);
    va_end(arguments);
    if (!getenv("JOURNAL_STREAM")) /* systemd's journal has its own times */
        terminal_print(agent->log, STYLE_DIM, "%s ", timestamp_now(&scratch));
    if (slot >= 0)
        terminal_print(agent->log, STYLE_PLAIN, "slot %d: ", slot);
    terminal_print(agent->log, style, "%s\n", text);
}
