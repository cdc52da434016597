#include "device/source.h"

#include "base/glob.h"
#include "base/text.h"

const char source_signature_header[] = {
#include "device/signature.h.bytes"
};
const char source_c_library_header[] = {
#include "device/c_library.cuh.bytes"
};
const char source_driver_header[] = {
#include "device/driver.cuh.bytes"
};
const char source_assert_header[] = {
#include "device/assert.cuh.bytes"
};

enum source_form source_form_of(const char *path)
{
    const char *extension = strrchr(path, '.');
    if (extension &&
        text_index(extension, (const char *const[]){".ptx", ".cubin", ".fatbin", NULL}) >= 0)
        return FORM_CUDA_IMAGE;
    return text_ends_with(path, ".cl") ? FORM_OPENCL_C : FORM_CUDA_C;
}

const char *source_form_name(enum source_form form)
{
    if (form == FORM_CUDA_IMAGE)
        return "PTX, cubins or fatbins";
    return form == FORM_OPENCL_C ? "OpenCL C" : "CUDA C";
}

/* An #include has no escapes, so a quote in the path calls for the other kind of brackets. */
const char *source_inclusion(struct arena *arena, const struct kernel_source *source)
{
    return arena_format(arena,
                        strchr(source->path, '"') ? "%s#include <%s>\n" : "%s#include \"%s\"\n",
                        source->preamble, source->path);
}

const char *source_unit(struct arena *arena, const struct kernel_source *source,
                        const char *prelude)
{
    static const char *const kinds[] = {
        [GRIDCI_KERNEL] = "KERNEL", [GRIDCI_LAUNCHER] = "LAUNCHER", [GRIDCI_VARIABLE] = "VARIABLE"};
    SCOPED_BUFFER(unit);
    buffer_format(&unit, "#include <%s>\n%s#line 1 \"GC_KERNEL\"\n", prelude,
                  source_inclusion(arena, source));
    array_each (entry, &source->entries)
        buffer_format(&unit, "GRIDCI_EXPORT_%s(%td, %s)\n", kinds[entry->kind],
                      entry - source->entries.items, entry->name);
    return buffer_keep(&unit, arena);
}

bool source_has(const struct kernel_source *source, enum gridci_kind kind)
{
    array_each (entry, &source->entries)
        if (entry->kind == kind)
            return true;
    return false;
}

const char *source_find_flag(const struct kernel_source *source, const char *patterns)
{
    SCOPED_ARENA(scratch);
    struct strings wanted = text_split(&scratch, patterns, " ");
    array_each (flag, &source->flags)
        if (glob_match_any(&wanted, *flag))
            return *flag;
    return NULL;
}

void source_hash_headers(struct hash *hash, const struct embedded_file *headers)
{
    for (; headers->name; headers++) {
        hash_add_text(hash, headers->name);
        hash_add_text(hash, headers->text);
    }
}

bool source_is_toolkit_header(const char *name)
{
    static const char patterns[] =
        /* The toolkit. */
        "mma.h cooperative_groups* cuda_pipeline*.h cuda_awbarrier*.h cuda_fp4.h cuda_fp6.h "
        "cuda_fp*.hpp cuda_bf16.hpp cuda_stdint.h cuComplex.h cudaTypedefs.h cuda_profiler_api.h "
        "cuda_occupancy.h cuda_device_runtime_api.h builtin_types.h device_types.h driver_types.h "
        "library_types.h texture_types.h cuda_texture_types.h surface_types.h host_defines.h "
        "channel_descriptor.h driver_functions.h vector_functions.h math_functions.h "
        "device_atomic_functions.h sm_??_*.h crt/host_* cudaEGL.h cudaGL.h cuda_*_interop.h "
        "nvfunctional nv/target cuda/std/* cuda/experimental/* cub/* thrust/* "
        /* Libraries. */
        "cublas.h cublas_v2.h cublas_api.h cublasLt.h cublasXt.h curand.h curand_kernel.h "
        "curand_normal.h curand_uniform.h curand_philox4x32_x.h curand_mtgp32*.h cufft.h cufftXt.h "
        "cusparse.h cusparse_v2.h cusparseLt.h cusolver??.h cudnn.h cudnn_frontend.h cutensor.h "
        "cupti.h npp.h nppi.h npps.h nccl.h nvshmem.h nvshmemx.h nvml.h nvrtc.h nvJitLink.h "
        "nvToolsExt*.h nvtx3/* cute/* cutlass/* mpi.h torch/* ATen/* c10/* pybind11/* Python.h";
    SCOPED_ARENA(scratch);
    struct strings wanted = text_split(&scratch, patterns, " ");
    /* A project may have a folder of that name too, but its headers have extensions. */
    bool is_libcudacxx = text_starts_with(name, "cuda/") && !strchr(name, '.');
    return is_libcudacxx || (glob_match_any(&wanted, name) && !strstr(name, ".."));
}
