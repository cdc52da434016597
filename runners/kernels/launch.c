/* gc_launch: from a test's arguments to the bytes that the kernel's parameters take. */
#include "base/text.h"
#include "runners/kernels/session.h"

struct call {
    struct call_site site;
    const char *kernel;
    size_t number; /* of the argument at hand, from 1 */
    struct ARRAY_OF(struct device_buffer *) buffers;
};

static _Noreturn void refuse(const struct call *call, const char *given, const char *wanted)
{
    session_fail(call->site, "argument %zu of %s is %s, but the kernel takes %s", call->number,
                 call->kernel, given, wanted);
}

static const char *describe(const struct gridci_parameter *parameter)
{
    const struct element *element = element_of_parameter(parameter);
    if (parameter->is_pointer)
        return element ? arena_format(&session.arena, "a pointer to %s", element->name)
                       : "a pointer";
    if (parameter->type_class == GRIDCI_BOOLEAN)
        return "a bool";
    return element ? element->name
                   : arena_format(&session.arena, "a struct of %u bytes", parameter->size);
}

/* Bytes may stand for anything, and integers for any bits of their size; floats must be the same.
 */
static bool may_point_at(const struct gridci_parameter *parameter, const struct element *element)
{
    const struct element *wanted = element_of_parameter(parameter);
    if (!wanted || wanted == element)
        return true;
    return element_is_integer(wanted) && (wanted->size == 1 || wanted->size == element->size);
}

static void pass_pointer(struct call *call, const gc_argument *argument,
                         const struct gridci_parameter *parameter, device_address *slot)
{
    if (!parameter->is_pointer)
        refuse(call, "a pointer", describe(parameter));
    if (argument->bytes_)
        refuse(call, "the host's memory", "a buffer");
    if (!argument->buffer_)
        return;

    struct device_buffer *buffer = buffer_behind(call->site, argument->buffer_);
    if (argument->kind_ == gc_buffer_argument_ && !may_point_at(parameter, buffer->element))
        refuse(call, arena_format(&session.arena, "a buffer of %s", buffer->element->name),
               describe(parameter));
    if (argument->integer_ < 0 || argument->integer_ > buffer->seen.count)
        refuse(call, "outside its buffer", "a pointer into one");
    *slot = buffer->address + (uint64_t)argument->integer_ * buffer->element->size;
    array_push(&session.arena, &call->buffers, buffer);
}

static void pass_number(const struct call *call, const gc_argument *argument,
                        const struct gridci_parameter *parameter, void *slot)
{
    bool is_real = argument->kind_ == gc_real_argument_;
    double real = is_real ? argument->real_ : (double)argument->integer_;
    const struct element *element = element_of_parameter(parameter);
    if (parameter->is_pointer || (!element && parameter->type_class != GRIDCI_BOOLEAN))
        refuse(call, "a number", describe(parameter));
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
        refuse(call, arena_format(&session.arena, "%.17g", real), element->name);
    memcpy(slot, &integer, element->size); /* every GPU's host is little-endian */
}

static void *pass(struct call *call, const gc_argument *argument,
                  const struct gridci_parameter *parameter)
{
    enum { STRICTEST_ALIGNMENT = 128 }; /* a tensor map's */
    char *slot = arena_allocate(&session.arena,
                                sizeof(device_address) + parameter->size + STRICTEST_ALIGNMENT);
    slot += -(uintptr_t)slot % STRICTEST_ALIGNMENT;
    if (argument->kind_ == gc_buffer_argument_ || argument->kind_ == gc_pointer_argument_)
        pass_pointer(call, argument, parameter, (device_address *)slot);
    else if (argument->kind_ != gc_bytes_argument_)
        pass_number(call, argument, parameter, slot);
    else if (parameter->is_pointer || argument->integer_ != parameter->size)
        refuse(call, arena_format(&session.arena, "%d bytes", (int)argument->integer_),
               describe(parameter));
    else
        memcpy(slot, argument->bytes_, parameter->size);
    return slot;
}

/* Takes gc_grid, gc_block or gc_shared; false for any other argument. */
static bool read_shape(const struct call *call, const gc_argument *argument, struct launch *launch)
{
    bool is_shared = argument->kind_ == gc_shared_argument_;
    if (!is_shared && argument->kind_ != gc_grid_argument_ && argument->kind_ != gc_block_argument_)
        return false;
    unsigned *sizes = argument->kind_ == gc_grid_argument_ ? launch->grid : launch->block;
    for (int i = 0; i < (is_shared ? 1 : 3); i++) {
        long long size = argument->shape_[i];
        if (size < !is_shared || size > INT32_MAX)
            session_fail(call->site, "%s cannot be launched with a size of %lld", call->kernel,
                         size);
        *(is_shared ? &launch->shared : &sizes[i]) = (unsigned)size;
    }
    return true;
}

static const struct kernel *find_kernel(const struct call *call)
{
    array_each (bound, &session.kernels)
        if (call->kernel && text_equal(bound->variable, call->kernel))
            return bound->kernel;
    session_fail(call->site, "this is no GC_KERNEL of the running test");
}

void gc_launch_(const char *file, int line, gc_kernel named, const gc_argument *arguments)
{
    struct call call = {.site = {file, line}, .kernel = named.variable_};
    const struct kernel *kernel = find_kernel(&call);
    const struct gridci_signature *signature = &kernel->signature;
    struct launch launch = {.arguments = arena_new_array(&session.arena, void *, signature->count)};
    for (const gc_argument *argument = arguments; argument->kind_; argument++)
        if (!read_shape(&call, argument, &launch) && ++call.number <= signature->count)
            launch.arguments[call.number - 1] =
                pass(&call, argument, &signature->parameters[call.number - 1]);
    if (!launch.grid[0] || !launch.block[0])
        session_fail(call.site, "a launch needs a gc_grid and a gc_block");
    if (call.number != signature->count)
        session_fail(call.site, "%s takes %u argument%s, not %zu", call.kernel, signature->count,
                     text_plural(signature->count), call.number);

    struct error error;
    array_each (buffer, &call.buffers)
        if (!buffer_send(*buffer, &error))
            session_end_with(call.site, call.kernel, &error);
    if (!session.executor->launch(kernel, &launch, &error))
        session_end_with(call.site, call.kernel, &error);
    array_each (buffer, &call.buffers)
        if ((*buffer)->role != gc_input_role_ && !buffer_fetch(*buffer, &error))
            session_end_with(call.site, call.kernel, &error);
}
