#include "healthcheck/device_check.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/process/message.h"
#include "matrix/project/health_checks.h"

enum { WAIT_MICROSECONDS = 20000 };

static void send_check(struct device_check *checker, enum check_status status, const char *advice,
                       const char *detail, bool transient)
{
    struct check check = {checker->check, checker->device ? checker->device->index : -1,
                          status,         detail,
                          advice,         clock_now() - checker->began};
    struct value *message = health_check_to_value(checker->arena, &check);
    value_put_flag(checker->arena, message, "transient", transient);
    message_send(message);
    checker->failed |= status == CHECK_FAIL &&
                       health_checks_policy(checker->policies, checker->check) != CHECK_POLICY_WARN;
}

bool device_check_begin(struct device_check *checker, const char *name)
{
    checker->check = name;
    checker->began = clock_now();
    checker->waiting_since = 0;
    if (health_checks_policy(checker->policies, name) == CHECK_POLICY_OFF) {
        send_check(checker, CHECK_NOT_CHECKED, NULL, "", false);
        return false;
    }
    struct value *message = value_map(checker->arena);
    value_put_text(checker->arena, message, "doing", name);
    message_send(message);
    return true;
}

void device_check_pass(struct device_check *checker, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    send_check(checker, CHECK_PASS, NULL, arena_vformat(checker->arena, format, arguments), false);
    va_end(arguments);
}

void device_check_report(struct device_check *checker, enum check_status status, const char *advice,
                         const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    send_check(checker, status, status == CHECK_PASS ? NULL : advice,
               arena_vformat(checker->arena, format, arguments), false);
    va_end(arguments);
}

void device_check_report_transient(struct device_check *checker, enum check_status status,
                                   const char *advice, const char *detail)
{
    send_check(checker, status, advice, detail, true);
}

void device_check_report_error(struct device_check *checker, const struct error *error)
{
    bool taken = error->cause == CAUSE_OUT_OF_MEMORY || error->cause == CAUSE_BUSY;
    if (error->cause == CAUSE_UNSUPPORTED)
        device_check_report(checker, CHECK_NOT_CHECKED,
                            "try it in the project's own checks instead", "%s", error->message);
    else if (taken && checker->tests_running)
        device_check_report(checker, CHECK_NOT_CHECKED, "check it again when the tests have ended",
                            "%s", error->message);
    else
        device_check_report_transient(
            checker, CHECK_FAIL,
            taken ? "end what else is using the device"
                  : "see what the kernel log says of the device; if this goes "
                    "on, reset it or reboot",
            error->message);
}

bool device_check_wait(struct device_check *checker, double seconds)
{
    double now = clock_now();
    checker->waiting_since = checker->waiting_since ?: now;
    if (now - checker->waiting_since >= seconds || now - checker->began >= checker->time_limit)
        return false;
    usleep(WAIT_MICROSECONDS);
    return true;
}

const char *device_check_size(const struct device_check *checker, double bytes)
{
    return bytes < 0x1p30 ? arena_format(checker->arena, "%.0f MiB", bytes / 0x1p20)
                          : arena_format(checker->arena, "%.1f GiB", bytes / 0x1p30);
}
