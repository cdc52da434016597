/* Where in the user's code a call was made. */
#pragma once

enum { CALL_SITE_SIZE = 300, CALL_SITE_FRAMES = 24 };

struct call_site {
    char text[CALL_SITE_SIZE];
    void
        *frames[CALL_SITE_FRAMES]; /* of compiled code, which are named only when they are wanted */
    int frame_count;
};

void call_site_capture(struct call_site *site);

/* "file:line", or a function's name where the program has no lines, or "". */
const char *call_site_text(struct call_site *site);
