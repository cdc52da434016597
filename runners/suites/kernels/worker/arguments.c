#include "runners/suites/kernels/worker/arguments.h"

#include "base/text.h"
#include "runners/suites/kernels/worker/batch.h"

static enum gridci_kind kind_of(const struct call *call)
{
    return call->launch.kernel->signature.kind;
}

static _Noreturn void fail_argument(const struct call *call, const char *given, const char *wanted)
{
    if (kind_of(call) == GRIDCI_VARIABLE)
        session_fail(call->site, "%s is given %s, but takes %s", call->name, given, wanted);
    session_fail(call->site, "argument %zu of %s is %s, but the %s takes %s", call->number,
                 call->name, given, kind_of(call) == GRIDCI_KERNEL ? "kernel" : "launcher", wanted);
}

/* Of the parameter, or of what it points at; NULL if that is no gc_type. */
static const struct element *element_of_parameter(const struct gridci_parameter *parameter)
{
    return element_find(parameter->type_class, parameter->size);
}

const char *arguments_describe(const struct gridci_parameter *parameter)
{
    const struct element *element = element_of_parameter(parameter);
    if (parameter->is_pointer)
        return element ? arena_format(&session.arena, "a pointer to %s", element->name)
                       : "a pointer";
    if (parameter->type_class == GRIDCI_BOOLEAN)
        return "a bool";
    if (element)
        return element->name;
    if (!parameter->size)
        return "a type of its own, which needs gc_bytes";
    return arena_format(&session.arena, "%s%u bytes",
                        parameter->type_class == GRIDCI_UNTYPED ? "" : "a struct of ",
                        parameter->size);
}

/* Bytes may stand for anything, and integers for any bits of their size; floats must agree. */
bool arguments_agree(const struct gridci_parameter *parameter, const struct element *element)
{
    const struct element *wanted = element_of_parameter(parameter);
    if (!wanted || wanted == element)
        return true;
    return element_is_integer(wanted) && (wanted->size == 1 || wanted->size == element->size);
}

static void pass_pointer(const struct call *call, const gc_argument *argument,
                         const struct gridci_parameter *parameter, device_address *slot)
{
    bool may_be_pointer =
        parameter->type_class == GRIDCI_UNTYPED && parameter->size == sizeof *slot;
    if (!parameter->is_pointer && !may_be_pointer)
        fail_argument(call, "a pointer", arguments_describe(parameter));
    if (argument->bytes_ && kind_of(call) != GRIDCI_LAUNCHER)
        fail_argument(call, "the host's memory", "a buffer");
    *slot = (uintptr_t)argument->bytes_;
    if (!argument->buffer_)
        return;

    struct device_buffer *buffer = session_buffer(call->site, argument->buffer_);
    if (argument->kind_ == gc_buffer_argument_ && !arguments_agree(parameter, buffer->element))
        fail_argument(call, arena_format(&session.arena, "a buffer of %s", buffer->element->name),
                      arguments_describe(parameter));
    if (argument->integer_ < 0 || argument->integer_ > buffer->seen.count)
        fail_argument(call, "outside its buffer", "a pointer into one");
    buffer->name = strchr(argument->spelling_, '(')
                       ? arena_format(&session.arena, "argument %zu", call->number)
                       : argument->spelling_;
    size_t offset = (size_t)argument->integer_ * buffer->element->size;
    if (kind_of(call) == GRIDCI_VARIABLE) {
        *slot = batch_expose(call->site, buffer) + offset;
        return;
    }
    batch_add_buffer(call->site, buffer, call->launch.device);
    array_push(&session.arena, &session.queued.pointers, {slot, buffer, offset});
}

/* For a parameter that points at a descriptor, which must then be in the device's memory. */
static device_address send_descriptor(const struct call *call, const gc_argument *argument)
{
    struct device_buffer *copy = buffer_of_bytes(call->site.file, call->site.line, gc_input_role_,
                                                 argument->bytes_, TENSOR_MAP_SIZE);
    copy->name = "a tensor map";
    copy->alignment = TENSOR_MAP_ALIGNMENT;
    return batch_expose(call->site, copy);
}

static void pass_number(const struct call *call, const gc_argument *argument,
                        const struct gridci_parameter *parameter, void *slot)
{
    bool is_real = argument->kind_ == gc_real_argument_;
    double real = is_real ? argument->real_ : (double)argument->integer_;
    const struct element *element =
        parameter->type_class == GRIDCI_UNTYPED
            ? element_find(is_real ? GRIDCI_FLOAT : GRIDCI_SIGNED, parameter->size)
            : element_of_parameter(parameter);
    if (parameter->is_pointer || (!element && parameter->type_class != GRIDCI_BOOLEAN))
        fail_argument(call, "a number", arguments_describe(parameter));
    if (!element) {
        *(bool *)slot = real != 0;
        return;
    }
    if (!element_is_integer(element)) {
        element_encode(element, &real, 1, slot);
        return;
    }

    /* Either sign may fill the bits, as -1 does for a mask; losing bits is never meant. */
    __int128 limit = (__int128)1 << 8 * element->size;
    bool whole = real == floor(real) && fabs(real) <= 0x1p64;
    __int128 integer = is_real && whole ? (__int128)real : argument->integer_;
    if (!whole || integer < -limit / 2 || integer >= limit)
        fail_argument(call, arena_format(&session.arena, "%.17g", real), element->name);
    memcpy(slot, &integer, element->size); /* every GPU's host is little-endian */
}

static void pass(struct call *call, const gc_argument *argument, size_t index)
{
    const struct gridci_parameter *parameter = &call->launch.kernel->signature.parameters[index];
    bool is_descriptor = argument->kind_ == gc_descriptor_argument_;
    bool is_bytes =
        argument->kind_ == gc_bytes_argument_ || (is_descriptor && !parameter->is_pointer);
    size_t size = parameter->is_pointer ? sizeof(device_address) : parameter->size;
    if (is_bytes && (parameter->is_pointer || (size && argument->integer_ != size)))
        fail_argument(call, arena_format(&session.arena, "%d bytes", (int)argument->integer_),
                      arguments_describe(parameter));
    size = is_bytes ? (size_t)argument->integer_ : size;

    char *slot = session_allocate_aligned(size);
    call->launch.arguments[index] = slot;
    call->launch.sizes[index] = size;
    if (is_bytes)
        memcpy(slot, argument->bytes_, size);
    else if (is_descriptor)
        *(device_address *)slot = send_descriptor(call, argument);
    else if (argument->kind_ == gc_buffer_argument_ || argument->kind_ == gc_pointer_argument_)
        pass_pointer(call, argument, parameter, (device_address *)slot);
    else
        pass_number(call, argument, parameter, slot);
}

static bool is_option(const gc_argument *argument)
{
    return argument->kind_ < gc_buffer_argument_;
}

void arguments_pass(struct call *call, const gc_argument *arguments)
{
    const struct gridci_signature *signature = &call->launch.kernel->signature;
    size_t positions[GRIDCI_MOST_PARAMETERS]; /* the parameters that take an argument */
    size_t wanted = 0;
    for (size_t i = 0; i < signature->count; i++)
        if (signature->parameters[i].type_class != GRIDCI_LOCAL)
            positions[wanted++] = i;
    size_t given = 0;
    for (const gc_argument *argument = arguments; argument->kind_; argument++)
        given += !is_option(argument);
    if (given != wanted)
        session_fail(call->site, "%s takes %zu argument%s, not %zu", call->name, wanted,
                     text_plural(wanted), given);

    call->launch.arguments = arena_new_array(&session.arena, void *, signature->count);
    call->launch.sizes = arena_new_array(&session.arena, size_t, signature->count);
    for (const gc_argument *argument = arguments; call->number < wanted; argument++)
        if (!is_option(argument))
            pass(call, argument, positions[call->number++]);
}
