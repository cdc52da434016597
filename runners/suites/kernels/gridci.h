/*
 * gridci's kernel tests: kernels in a .cu file, tests in plain C, and no build file.
 *
 *     #include <gridci.h>
 *
 *     GC_TEST(adds, GC_KERNEL(add, "add.cu"), GC_PARAM(int, n, 1, 1000, 65537))
 *     {
 *         gc_buffer *a = gc_input(gc_f32, n), *b = gc_input(gc_f32, n);
 *         gc_buffer *sum = gc_output(gc_f32, n);
 *
 *         gc_launch(add, gc_grid((n + 255) / 256), gc_block(256), a, b, sum, n);
 *
 *         for (int i = 0; i < n; i++)
 *             sum->expected[i] = a->values[i] + b->values[i];
 *         gc_check(sum);
 *     }
 *
 * Names that end in an underscore belong to the macros, and may change.
 */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* ---- Tests ---------------------------------------------------------------------------------- */

/*
 * A test. Each clause declares a variable of the body, and there is a case for every combination
 * of their values.
 */
#define GC_TEST(name, ...) GC_TEST_(name, __VA_ARGS__)

/*
 * A kernel from a file, whose path is relative to this one. By default it has the variable's name;
 * a third argument names it otherwise, as in GC_KERNEL(add, "add.cu", "vector::add<T, 4>").
 */
#define GC_KERNEL(name, ...) (gc_kernel_clause_, gc_kernel, name, {#name, __VA_ARGS__})

/* The same for a host function that launches kernels, which gc_call calls. */
#define GC_LAUNCHER(name, ...) (gc_launcher_clause_, gc_launcher, name, {#name, __VA_ARGS__})

/* The same for a __constant__ or __device__ variable, which gc_set sets. */
#define GC_VARIABLE(name, ...) (gc_variable_clause_, gc_variable, name, {#name, __VA_ARGS__})

/* A parameter of any type, with its values. */
#define GC_PARAM(type, name, ...) (gc_param_clause_, type, name, __VA_ARGS__)

/* An int that takes each value from `first` to `last`. */
#define GC_RANGE(name, first, last) (gc_range_clause_, int, name, first, last)

/*
 * An element type, or an int, that the kernels are compiled for. If a GC_KERNEL's name mentions it,
 * it is a template argument. Otherwise the file sees it: a type as a typedef, an int as a macro.
 */
#define GC_TYPE(name, ...) (gc_type_clause_, gc_type, name, __VA_ARGS__)
#define GC_DEFINE(name, ...) (gc_define_clause_, int, name, __VA_ARGS__)

/*
 * Skips the cases unless the device is one of these: a back end such as "cuda", an architecture
 * such as "sm_90" or "gfx9*", or "sm_80+" for that one and all later ones.
 */
#define GC_ARCHITECTURE(...) (gc_architecture_clause_, const char *, gc_architectures_, __VA_ARGS__)

/* Gives each case that many devices, and skips it on a machine with fewer. */
#define GC_DEVICES(count) (gc_devices_clause_, int, gc_devices_, count)

/*
 * Times each case once it has passed, alone on its device. GC_BENCHMARK("T=f16") also gives its
 * speed-up over the case that has those values instead of its own.
 */
#define GC_BENCHMARK(...) (gc_benchmark_clause_, const char *, gc_baseline_, "" __VA_ARGS__)

/* These end the case at once. They take what printf takes. */
#define gc_fail(...) gc_fail_(__FILE__, __LINE__, __VA_ARGS__)
#define gc_skip(...) gc_skip_(__VA_ARGS__)

/* Fails unless the condition holds. A case that reaches neither this nor gc_check fails. */
#define gc_assert(...) gc_assert_(__FILE__, __LINE__, !!(__VA_ARGS__), #__VA_ARGS__)

#pragma GCC visibility push(default)

/* Whether the case runs on such a device, named as for GC_ARCHITECTURE. */
bool gc_device_is(const char *name);

/* ---- Buffers -------------------------------------------------------------------------------- */

typedef enum {
    gc_f64,
    gc_f32,
    gc_f16,
    gc_bf16,
    gc_f8e4m3,
    gc_f8e5m2,
    gc_i64,
    gc_i32,
    gc_i16,
    gc_i8,
    gc_u64,
    gc_u32,
    gc_u16,
    gc_u8,
} gc_type;

/* The bytes that one element takes on the device. */
size_t gc_size_of(gc_type type);

enum { GC_MOST_DIMENSIONS = 8 };

/*
 * An array on the device, in row-major order. The host sees its elements as doubles whatever its
 * type, so one reference loop serves all types. It is freed when the case ends.
 */
typedef struct {
    gc_type type;
    size_t count;
    size_t rank, shape[GC_MOST_DIMENSIONS];
    /* Yours to change. A launch rounds them to the type, and brings back what the kernel wrote. */
    double *values;
    /* What gc_check compares the values with. For gc_zeros it starts as zeros; otherwise, unset. */
    double *expected;
} gc_buffer;

/* Each takes a type and the size of each dimension, as in gc_input(gc_f16, rows, columns). */
#define gc_input(...) GC_BUFFER_(gc_input_role_, __VA_ARGS__)   /* random; kernels only read it */
#define gc_output(...) GC_BUFFER_(gc_output_role_, __VA_ARGS__) /* poisoned until it is written */
#define gc_inout(...) GC_BUFFER_(gc_inout_role_, __VA_ARGS__)   /* random; kernels may change it */
#define gc_zeros(...) GC_BUFFER_(gc_zeros_role_, __VA_ARGS__)   /* for sums, counters and flags */

/* An input with the shape and values of a .npy file, whose path is relative to the test's. */
#define gc_load(type, path) gc_load_(__FILE__, __LINE__, type, path)

/*
 * Fills a buffer with values from `low` up to `high`, and returns it. A new buffer's are from -1 to
 * 1, or for integers from -100 (0 if unsigned) to 99. They depend only on the case's name and
 * $GRIDCI_SEED.
 */
#define gc_random(buffer, low, high) gc_random_(__FILE__, __LINE__, buffer, low, high)

/* Where a buffer is on the device, for a pointer within a struct or another buffer. */
#define gc_address(buffer) gc_address_(__FILE__, __LINE__, buffer, #buffer)

/* ---- Launches ------------------------------------------------------------------------------- */

typedef struct {
    const char *variable_, *file_, *name_;
} gc_kernel, gc_launcher, gc_variable;

/*
 * Runs a kernel to its end. After it come gc_grid, gc_block, any of gc_shared, gc_stream and
 * gc_device, and the kernel's arguments: buffers, NULL, and numbers, which are converted to the
 * parameters' types.
 */
#define gc_launch(...) (gc_queue(__VA_ARGS__), gc_wait())

/*
 * The two halves of gc_launch. gc_wait runs all that has been queued: in order where the stream and
 * the device are the same, and otherwise side by side.
 */
#define gc_queue(kernel, ...)                                                                      \
    gc_queue_(__FILE__, __LINE__, kernel, (gc_argument[]){GC_EACH_(GC_ARGUMENT_, __VA_ARGS__){0}})
#define gc_wait() gc_wait_(__FILE__, __LINE__)

#define gc_grid(...) GC_OPTION_(gc_grid_argument_, __VA_ARGS__, 1, 1, 1)   /* x, y, z */
#define gc_block(...) GC_OPTION_(gc_block_argument_, __VA_ARGS__, 1, 1, 1) /* x, y, z */
#define gc_shared(bytes) GC_OPTION_(gc_shared_argument_, bytes, 0, 0, 0)
#define gc_stream(index) GC_OPTION_(gc_stream_argument_, index, 0, 0, 0) /* from 0 to 7 */
/* A buffer lives on the device of the first launch that is given it. */
#define gc_device(index) GC_OPTION_(gc_device_argument_, index, 0, 0, 0)

/* A pointer `offset` elements into a buffer, for a parameter of any pointer type. */
#define gc_pointer(buffer, offset)                                                                 \
    ((gc_argument){gc_pointer_argument_, #buffer, .buffer_ = (buffer), .integer_ = (offset)})

/* A struct variable, passed by value. */
#define gc_bytes(variable)                                                                         \
    ((gc_argument){gc_bytes_argument_, .bytes_ = &(variable), .integer_ = sizeof(variable)})

/*
 * Calls a launcher with arguments as a kernel takes them, and waits for all that it has started.
 * Gives the number that it returns, or 0. An error of CUDA's that it returns or leaves is a
 * failure.
 */
#define gc_call(launcher, ...)                                                                     \
    gc_call_(__FILE__, __LINE__, launcher, (gc_argument[]){GC_EACH_(GC_ARGUMENT_, __VA_ARGS__){0}})

/* A pointer to the host's memory, for a launcher. */
#define gc_host(pointer) ((gc_argument){gc_pointer_argument_, .bytes_ = (pointer)})

/*
 * Gives a variable any value that a kernel takes, until the case ends. A buffer moves into an array
 * or a number, so gc_check sees what kernels leave there.
 */
#define gc_set(variable, ...)                                                                      \
    gc_set_(__FILE__, __LINE__, variable, (gc_argument[]){GC_EACH_(GC_ARGUMENT_, __VA_ARGS__){0}})

/*
 * A descriptor for copying tiles of a buffer with TMA, as in gc_tensor_map(a, .box = {64, 32}). It
 * is an argument for a CUtensorMap or for a pointer to one, and may be copied into a struct.
 */
#define gc_tensor_map(buffer, ...)                                                                 \
    gc_tensor_map_(__FILE__, __LINE__, buffer, #buffer, (gc_tiling){.swizzle = 0, __VA_ARGS__})

typedef struct {
    int box[5];  /* a tile's size in each of the buffer's dimensions, in the order of its shape */
    int swizzle; /* in bytes: 0, 32, 64 or 128 */
} gc_tiling;

typedef struct {
    _Alignas(64) uint64_t opaque_[16];
} gc_descriptor;

/* ---- Comparing ------------------------------------------------------------------------------ */

/*
 * Fails unless |value - expected| <= atol + rtol * |expected| for every element, with `expected`
 * rounded to the buffer's type. For example: gc_check(sum, .atol = 1e-3, .rtol = 0).
 */
#define gc_check(buffer, ...)                                                                      \
    gc_check_(__FILE__, __LINE__, buffer, #buffer,                                                 \
              (gc_comparison){.atol = -1, .rtol = -1, __VA_ARGS__})

typedef struct {
    double atol, rtol;        /* by default, PyTorch's for the buffer's type */
    bool equal_nan;           /* without this, NaN matches nothing */
    const gc_buffer *against; /* another kernel's output or a gc_load, in place of `expected` */
} gc_comparison;

/* ---- Benchmarks ----------------------------------------------------------------------------- */

/*
 * In a GC_BENCHMARK, says how much work the launches so far have done, which gives GB/s and
 * TFLOP/s, as in gc_measure(.flops = 2.0 * m * n * k). Later launches are not timed.
 */
#define gc_measure(...) gc_measure_(__FILE__, __LINE__, (gc_work){.bytes = 0, __VA_ARGS__})

typedef struct {
    double bytes, flops;
} gc_work;

/* ---- What the macros are made of ------------------------------------------------------------ */

enum gc_clause_kind_ {
    gc_kernel_clause_ = 1,
    gc_launcher_clause_,
    gc_variable_clause_,
    gc_architecture_clause_,
    gc_devices_clause_,
    gc_benchmark_clause_,
    gc_param_clause_, /* from here on, each value makes a case */
    gc_range_clause_,
    gc_type_clause_,
    gc_define_clause_,
};

struct gc_clause_ {
    enum gc_clause_kind_ kind;
    const char *name;
    const char *spelling; /* of all the values */
    char format; /* 'i'nteger, 'u'nsigned, 'f'loating, 's'tring, 'b'ool, or '?': by spelling */
    const void *values;
    size_t size, count;
};

struct gc_test_ {
    const char *name, *file;
    int line;
    const struct gc_clause_ *clauses; /* ends with a zeroed one */
    void (*call)(const void *const *values);
};

enum gc_role_ { gc_input_role_, gc_output_role_, gc_inout_role_, gc_zeros_role_ };

typedef struct {
    enum {
        gc_end_of_arguments_,
        gc_grid_argument_,
        gc_block_argument_,
        gc_shared_argument_,
        gc_stream_argument_,
        gc_device_argument_,
        gc_buffer_argument_, /* from here on, the kernel's own */
        gc_pointer_argument_,
        gc_integer_argument_,
        gc_real_argument_,
        gc_bytes_argument_,
        gc_descriptor_argument_,
    } kind_;
    const char *spelling_;
    long long option_[3];
    const gc_buffer *buffer_;
    const void *bytes_;
    __int128 integer_;
    double real_;
} gc_argument;

void gc_register_(const struct gc_test_ *test);
_Noreturn void gc_fail_(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
_Noreturn void gc_skip_(const char *format, ...) __attribute__((format(printf, 1, 2)));
void gc_assert_(const char *file, int line, bool holds, const char *condition);
gc_buffer *gc_buffer_(const char *file, int line, enum gc_role_ role, gc_type type,
                      const long long *shape, size_t rank);
gc_buffer *gc_load_(const char *file, int line, gc_type type, const char *path);
gc_buffer *gc_random_(const char *file, int line, gc_buffer *buffer, double low, double high);
uint64_t gc_address_(const char *file, int line, const gc_buffer *buffer, const char *name);
void gc_queue_(const char *file, int line, gc_kernel kernel, const gc_argument *arguments);
void gc_wait_(const char *file, int line);
double gc_call_(const char *file, int line, gc_launcher launcher, const gc_argument *arguments);
void gc_set_(const char *file, int line, gc_variable variable, const gc_argument *arguments);
const gc_descriptor *gc_tensor_map_(const char *file, int line, const gc_buffer *buffer,
                                    const char *name, gc_tiling tiling);
void gc_check_(const char *file, int line, const gc_buffer *buffer, const char *name,
               gc_comparison comparison);
void gc_measure_(const char *file, int line, gc_work work);

#pragma GCC visibility pop

static inline gc_argument gc_from_argument_(gc_argument argument, const char *spelling)
{
    (void)spelling;
    return argument;
}
static inline gc_argument gc_from_buffer_(const gc_buffer *buffer, const char *spelling)
{
    return (gc_argument){gc_buffer_argument_, spelling, .buffer_ = buffer};
}
static inline gc_argument gc_from_null_(const void *pointer, const char *spelling)
{
    return (gc_argument){gc_pointer_argument_, spelling, .bytes_ = pointer};
}
static inline gc_argument gc_from_descriptor_(const gc_descriptor *descriptor, const char *spelling)
{
    return (gc_argument){gc_descriptor_argument_, spelling, .bytes_ = descriptor,
                         .integer_ = sizeof *descriptor};
}
static inline gc_argument gc_from_integer_(__int128 number, const char *spelling)
{
    return (gc_argument){gc_integer_argument_, spelling, .integer_ = number};
}
static inline gc_argument gc_from_real_(double number, const char *spelling)
{
    return (gc_argument){gc_real_argument_, spelling, .real_ = number};
}

#define GC_ARGUMENT_(x)                                                                            \
    _Generic((x), gc_argument: gc_from_argument_, gc_buffer *: gc_from_buffer_,                    \
             const gc_buffer *: gc_from_buffer_, void *: gc_from_null_, float: gc_from_real_,      \
             const gc_descriptor *: gc_from_descriptor_,                                           \
             double: gc_from_real_, long double: gc_from_real_, default: gc_from_integer_)(x, #x),
#define GC_OPTION_(kind, x, y, z, ...) ((gc_argument){kind, .option_ = {x, y, z}})
#define GC_BUFFER_(role, type, ...)                                                                \
    gc_buffer_(__FILE__, __LINE__, role, type, (long long[]){__VA_ARGS__},                         \
               sizeof((long long[]){__VA_ARGS__}) / sizeof(long long))

/* Applies a macro to each of up to 80 arguments. Each rescan lets it recurse one step further. */
#define GC_EACH_(macro, ...) __VA_OPT__(GC_RESCAN_64_(GC_RESCAN_4_(GC_STEP_(macro, __VA_ARGS__))))
#define GC_STEP_(macro, first, ...)                                                                \
    macro(first) __VA_OPT__(GC_AGAIN_ GC_PARENS_(macro, __VA_ARGS__))
#define GC_AGAIN_() GC_STEP_
#define GC_PARENS_ ()
#define GC_RESCAN_64_(...) GC_RESCAN_16_(GC_RESCAN_16_(GC_RESCAN_16_(GC_RESCAN_16_(__VA_ARGS__))))
#define GC_RESCAN_16_(...) GC_RESCAN_4_(GC_RESCAN_4_(GC_RESCAN_4_(GC_RESCAN_4_(__VA_ARGS__))))
#define GC_RESCAN_4_(...) GC_RESCAN_(GC_RESCAN_(GC_RESCAN_(GC_RESCAN_(__VA_ARGS__))))
#define GC_RESCAN_(...) __VA_ARGS__

#define GC_FORMAT_(type)                                                                           \
    _Generic((type *)0, int *: 'i', long *: 'i', long long *: 'i', unsigned long *: 'u',           \
             unsigned long long *: 'u', float *: 'f', double *: 'f', const char **: 's',           \
             char **: 's', bool *: 'b', default: '?')

/* A clause is the tuple (kind, type, name, values...). These four each take one apart. */
#define GC_DESCRIBE_(clause) GC_DESCRIBE_PARTS_ clause
#define GC_DESCRIBE_PARTS_(kind, type, name, ...)                                                  \
    {kind,                                                                                         \
     #name,                                                                                        \
     #__VA_ARGS__,                                                                                 \
     GC_FORMAT_(type),                                                                             \
     (type const[]){__VA_ARGS__},                                                                  \
     sizeof(type),                                                                                 \
     sizeof((type const[]){__VA_ARGS__}) / sizeof(type)},
#define GC_DECLARE_(clause) GC_DECLARE_PARTS_ clause
#define GC_DECLARE_PARTS_(kind, type, name, ...) , type name __attribute__((unused))
#define GC_FETCH_(clause) GC_FETCH_PARTS_ clause
#define GC_FETCH_PARTS_(kind, type, name, ...) type name = *(type const *)*gc_values_++;
#define GC_PASS_(clause) GC_PASS_PARTS_ clause
#define GC_PASS_PARTS_(kind, type, name, ...) , name

#define GC_TEST_(name, ...)                                                                        \
    static void gc_body_##name(int GC_EACH_(GC_DECLARE_, __VA_ARGS__));                            \
    static void gc_enter_##name(const void *const *gc_values_ __attribute__((unused)))             \
    {                                                                                              \
        GC_EACH_(GC_FETCH_, __VA_ARGS__)                                                           \
        gc_body_##name(0 GC_EACH_(GC_PASS_, __VA_ARGS__));                                         \
    }                                                                                              \
    static const struct gc_clause_ gc_clauses_##name[] = {GC_EACH_(GC_DESCRIBE_, __VA_ARGS__){0}}; \
    __attribute__((constructor)) static void gc_add_test_##name(void)                              \
    {                                                                                              \
        static const struct gc_test_ test = {#name, __FILE__, __LINE__, gc_clauses_##name,         \
                                             gc_enter_##name};                                     \
        gc_register_(&test);                                                                       \
    }                                                                                              \
    static void gc_body_##name(int gc_none_ __attribute__((unused))                                \
                               GC_EACH_(GC_DECLARE_, __VA_ARGS__))
