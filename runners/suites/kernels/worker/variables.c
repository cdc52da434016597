#include "runners/suites/kernels/worker/variables.h"

#include "runners/suites/kernels/worker/arguments.h"

static bool finish(const struct executor *executor, struct error *error)
{
    return !executor->finish || executor->finish(error);
}

static struct changed_variable *save_original(const struct call *call)
{
    const struct executor *executor = session.options.executor;
    const struct kernel *variable = call->launch.kernel;
    array_each (changed, &session.changed)
        if (changed->variable == variable)
            return changed;

    struct error error;
    void *original = arena_allocate(&session.arena, variable->signature.size);
    if (!executor->open(0, &error) ||
        !executor->download(original, variable->address, variable->signature.size, &error) ||
        !finish(executor, &error))
        session_end_with(call->site, call->name, &error);
    array_push(&session.arena, &session.changed, {variable, original});
    return &session.changed.items[session.changed.count - 1];
}

static struct device_buffer *check_contents(const struct call *call, const gc_buffer *seen)
{
    const struct gridci_signature *signature = &call->launch.kernel->signature;
    struct device_buffer *buffer = session_buffer(call->site, seen);
    if (!signature->parameters->is_pointer &&
        !arguments_agree(signature->parameters, buffer->element))
        session_fail(call->site, "%s is given a buffer of %s, but holds %s", call->name,
                     buffer->element->name, arguments_describe(signature->parameters));
    if (buffer->size > signature->size)
        session_fail(call->site, "%s is given %zu bytes, but holds %llu", call->name, buffer->size,
                     signature->size);
    if (buffer->address && buffer->address != call->launch.kernel->address)
        session_fail(call->site,
                     "%s is given a buffer that has another place on the device already",
                     call->name);
    return buffer;
}

static struct device_buffer *buffer_for(struct call *call, const gc_argument *arguments)
{
    const struct gridci_signature *signature = &call->launch.kernel->signature;
    bool is_pointer =
        signature->parameters->is_pointer && signature->size == sizeof(device_address);
    bool is_alone = arguments->kind_ && !arguments[1].kind_;
    if (is_alone && arguments->kind_ == gc_buffer_argument_ && !is_pointer)
        return check_contents(call, arguments->buffer_);
    const void *bytes = arguments->bytes_;
    if (!is_alone || arguments->kind_ != gc_bytes_argument_ ||
        arguments->integer_ != signature->size) {
        arguments_pass(call, arguments);
        if (call->launch.sizes[0] != signature->size)
            session_fail(call->site,
                         "%s is an array, which takes a buffer or gc_bytes of all %llu bytes",
                         call->name, signature->size);
        bytes = call->launch.arguments[0];
    }
    return buffer_of_bytes(call->site.file, call->site.line, gc_inout_role_, bytes,
                           signature->size);
}

void gc_set_(const char *file, int line, gc_variable variable, const gc_argument *arguments)
{
    struct call call = {{file, line}, variable.variable_};
    call.launch.kernel = session_entry(call.site, call.name, GRIDCI_VARIABLE, 0);
    if (session.queued.launches.count)
        session_fail(call.site, "gc_set comes before gc_queue, or after gc_wait");
    struct device_buffer *buffer = buffer_for(&call, arguments);
    struct changed_variable *changed = save_original(&call);
    if (changed->buffer) {
        changed->buffer->address = 0;
        changed->buffer->initial = NULL;
        changed->buffer->exposed = changed->buffer->sent = false;
    }
    changed->buffer = buffer;
    buffer->name = call.name;
    buffer->address = call.launch.kernel->address;
    buffer->exposed = true;
}

/* A device that fails here fails the next case too, which reports it. */
void variables_restore(void)
{
    const struct executor *executor = session.options.executor;
    struct error ignored;
    array_each (changed, &session.changed)
        if (executor->open(0, &ignored) &&
            executor->upload(changed->variable->address, changed->original,
                             changed->variable->signature.size, &ignored))
            finish(executor, &ignored);
}
