/* The exit statuses, which users' scripts rely on. */
#pragma once

enum status {
    STATUS_PASSED = 0,
    STATUS_FAILED = 1,   /* the code: a test, a build or a gate */
    STATUS_USAGE = 2,    /* the call or a file */
    STATUS_MACHINE = 3,  /* worth another try elsewhere */
    STATUS_SIGNAL = 128, /* plus the number of the signal */
};
