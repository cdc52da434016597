/* The parts of kernel tests that need no device. */
#include "base/array.h"
#include "device/cpu/compile/rewrite.h"
#include "runners/suites/kernels/architecture.h"
#include "runners/suites/kernels/element.h"
#include "tests/unit.h"

static unsigned bits_of(gc_type type, double value)
{
    uint16_t bits = 0;
    element_encode(element_of(type), &value, 1, &bits);
    return bits;
}

UNIT(narrow_floats_have_their_published_encodings)
{
    assert_int_equal(bits_of(gc_f16, 65504), 0x7BFF);
    assert_int_equal(bits_of(gc_f16, 65520), 0x7C00);
    assert_int_equal(bits_of(gc_f16, -0x1p-24), 0x8001);
    assert_int_equal(bits_of(gc_bf16, 3.140625), 0x4049);
    assert_int_equal(bits_of(gc_f8e4m3, 1), 0x38);
    assert_int_equal(bits_of(gc_f8e4m3, 0x1p-9), 0x01);
    assert_int_equal(bits_of(gc_f8e4m3, 448), 0x7E);
    assert_int_equal(bits_of(gc_f8e4m3, -1e9), 0xFE);
    assert_int_equal(bits_of(gc_f8e5m2, 1), 0x3C);
    assert_int_equal(bits_of(gc_f8e5m2, 0x1p-16), 0x01);
    assert_int_equal(bits_of(gc_f8e5m2, 1e9), 0x7B);
}

static double value_of(gc_type type, unsigned bits)
{
    double value;
    element_decode(element_of(type), &(uint16_t){(uint16_t)bits}, 1, &value);
    return value;
}

UNIT(every_narrow_float_survives_and_ties_go_to_even)
{
    static const gc_type types[] = {gc_f16, gc_bf16, gc_f8e4m3, gc_f8e5m2};
    for (const gc_type *type = types; type < types + COUNT_OF(types); type++) {
        for (unsigned bits = 0; isfinite(value_of(*type, bits + 1)); bits++) {
            double value = value_of(*type, bits);
            double between = (value + value_of(*type, bits + 1)) / 2;
            assert_int_equal(bits_of(*type, value), bits);
            assert_int_equal(bits_of(*type, between), bits + bits % 2);
            assert_int_equal(bits_of(*type, nextafter(between, 0)), bits);
        }
    }
}

UNIT(architectures_match_by_name_pattern_or_age)
{
    assert_true(architecture_matches("cuda", DEVICE_CUDA, "sm_90"));
    assert_true(architecture_matches("sm_90a", DEVICE_CUDA, "sm_90"));
    assert_true(architecture_matches("sm_89+", DEVICE_CUDA, "sm_100"));
    assert_true(architecture_matches("sm_90+", DEVICE_CUDA, "sm_90"));
    assert_true(architecture_matches("gfx90a", DEVICE_HIP, "gfx90a:sramecc+:xnack-"));
    assert_true(architecture_matches("gfx9*", DEVICE_HIP, "gfx942"));
    assert_false(architecture_matches("sm_90", DEVICE_CUDA, "sm_100"));
    assert_false(architecture_matches("sm_100+", DEVICE_CUDA, "sm_90"));
    assert_false(architecture_matches("gfx90a+", DEVICE_HIP, "gfx908"));
    assert_false(architecture_matches("sm_80+", DEVICE_HIP, "gfx942"));
    assert_false(architecture_matches("sm_80+", DEVICE_CPU, "cpu"));
}

UNIT(rewriting_for_the_cpu_keeps_lines)
{
    SCOPED_BUFFER(text);
    rewrite_for_cpu("extern thread_local int s\n[\n][4]; asm(\n\")\"); while (a == 1);", "/own",
                    &text);
    assert_string_equal(
        buffer_text(&text),
        "static thread_local   int  (&s )[][4] = gridci::dynamic_shared()\n\n; "
        "gridci::unsupported(\"inline PTX\")\n; while (gridci::loop_iteration(), a == 1);");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(narrow_floats_have_their_published_encodings),
        cmocka_unit_test(every_narrow_float_survives_and_ties_go_to_even),
        cmocka_unit_test(rewriting_for_the_cpu_keeps_lines),
        cmocka_unit_test(architectures_match_by_name_pattern_or_age),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
