#include "device/cpu/compile/unsupported.h"

#include <fnmatch.h>

#include "base/text.h"

/* Patterns may match emulated names, which are never undeclared, but no likely typo. */
static const char patterns[] =
    /* Conversions, and arithmetic in each direction of rounding. */
    "__*_rn __*_rz __*_ru __*_rd __double2??int __hiloint2double "
    /* Narrow floats. */
    "__half*_raw __nv_* __NV_* __h*_sat __h*_relu __h*_nan __h*_mask __hcmadd __hisnan2 "
    "__h??2 __h??u __h??u2 __hb??2 __hb??u2 __high*2 __low*2* h*10 h*_approx "
    /* Integers, and those packed into a word. */
    "__v*2 __v*4 __vi* __sad __usad __rhadd __uhadd __urhadd __fns __brevll __funnelshift_?c "
    "llmin llmax ullmin ullmax "
    /* Mathematics. */
    "sinpi sinpif cospi cospif sincospi sincospif erfinv erfcinv* erfcx* normcdfinv norm normf "
    "norm?d norm?df rnorm* rhypot* rcbrt cyl_bessel_i* fdivide CUDART_* "
    /* Memory, textures and clusters. */
    "__cvta_* __isGlobal __isShared __isConstant __isLocal __isGridConstant __isC*Shared "
    "tex?D* texCubemap* surf?D* surfCubemap* "
    "*4_16a *4_32a __cluster* __threadfence_cluster __barrier_sync* __brkpt "
    "__prof_trigger __pipeline_* __mbarrier_* "
    /* The runtime, and the libraries whose headers are hidden. */
    "cuda[A-Z]* cu[A-Z]* CU[a-z]* CU_* CUDA_* CUBLAS* CUB_* CUTE_* CUTLASS_* NV_* make_cu[A-Z]* "
    "cublas* cudnn* cufft* curand* cusolver* cusparse* nccl* nvtx* nv_*";

static const char *const libraries[] = {"cooperative_groups",
                                        "nvcuda",
                                        "cub",
                                        "thrust",
                                        "cute",
                                        "cutlass",
                                        "cuda",
                                        "torch",
                                        "c10",
                                        "at"};

static bool is_undeclared_name(const char *message)
{
    static const char *const phrases[] = {
        "' was not declared",    "' has not been declared", "' does not name a type",
        "are no arguments to '", "undeclared identifier '", "unknown type name '",
    };
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        if (strstr(message, phrases[i]))
            return true;
    return false;
}

/* A word such as `norm` is as likely a variable that was never declared, unless it is called. */
static bool is_built_in(struct arena *arena, const struct pruned *code, const char *name)
{
    if (!name[strspn(name, "abcdefghijklmnopqrstuvwxyz")] && !value_get_flag(code->words, name))
        return false;
    struct strings unsupported = text_split(arena, patterns, " ");
    array_each (pattern, &unsupported)
        if (fnmatch(*pattern, name, 0) == 0)
            return true;
    return false;
}

const char *unsupported_find(struct arena *arena, const struct pruned *code, const char *messages)
{
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (value_get(code->words, arena_format(arena, "%s::", libraries[i])))
            return arena_format(arena, "what this code uses of namespace %s", libraries[i]);
    if (code->launches)
        return "a launch from a kernel, or from a class that one uses";

    /* For a parameter of an unknown type, gcc first says that the function is "declared void". */
    const char *first = strstr(messages, " error: ");
    if (first && text_starts_with(first, " error: variable or field "))
        first = strstr(first + 1, " error: ");
    const char *message = first ? arena_copy(arena, first, strcspn(first, "\n")) : "";
    if (!is_undeclared_name(message))
        return NULL;
    const char *quoted = strchr(message, '\'') + 1;
    const char *name = arena_copy(arena, quoted, strcspn(quoted, "'"));
    return is_built_in(arena, code, name) ? name : NULL;
}
