#include "orchestrator/agent/helper/health.h"

#include "base/file.h"
#include "base/process/message.h"
#include "healthcheck/watch.h"

enum { LONGEST_FAULT = 4096 };

static struct health_request read_request(struct arena *arena, const struct value *request)
{
    int needed = (int)value_get_number(request, "needed", 0);
    struct environment *environment = arena_new(arena, struct environment);
    *environment = environment_inherited(arena);
    return (struct health_request){
        .kind = (enum device_kind)value_get_number(request, "kind", DEVICE_AUTO),
        .needed = needed ?: 1,
        .model = value_get_text(request, "model", NULL),
        .level = (enum health_level)value_get_number(request, "level", HEALTH_QUICK),
        .policies = value_get(request, "policies"),
        .only_count = !needed,
        .timeout = value_get_number(request, "timeout", HEALTH_DEFAULT_TIMEOUT),
        .environment = environment,
    };
}

const struct value *helper_health_check(struct arena *arena, const struct value *request,
                                        struct error *error)
{
    struct loop *loop = arena_new(arena, struct loop);
    if (!loop_open(loop, error))
        return NULL;
    struct health_request health_request = read_request(arena, request);
    health_request.wants_every_card = health_request.only_count;
    struct health health = health_check(arena, loop, &health_request);
    return health_to_value(arena, &health);
}

/* The job wrote the file, so only a line of it is passed on. */
static const char *read_fault(struct arena *arena, const char *path)
{
    SCOPED_BUFFER(text);
    struct error absent;
    return file_read(path, LONGEST_FAULT, &text, &absent) && text.length
               ? arena_copy(arena, text.bytes, strcspn(text.bytes, "\r\n"))
               : NULL;
}

const struct value *helper_health_watch(struct arena *arena, const struct value *request,
                                        struct error *error)
{
    struct loop *loop = arena_new(arena, struct loop);
    if (!loop_open(loop, error))
        return NULL;
    struct health_request health_request = read_request(arena, request);
    struct health health = health_check(arena, loop, &health_request);
    struct device_watch *watch = watch_start(arena, loop, &health_request, &health);
    struct value *reply = value_map(arena);
    message_send(reply);
    message_receive(arena);

    const char *fault = check_describe(arena, watch_find_fault(watch));
    value_put_text(arena, reply, "fault",
                   fault ?: read_fault(arena, value_get_text(request, "path", "")));
    watch_stop(watch);
    return reply;
}
