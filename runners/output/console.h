/* What a person sees of a run, as it happens. */
#pragma once

#include "runners/output/state.h"

void console_open(struct run *run);
void console_on_event(struct run *run, const struct event *event);
void console_close(struct run *run);

/* For others that show results. */
enum style console_verdict_style(enum cell_state verdict);
enum style console_status_style(enum test_status status);
