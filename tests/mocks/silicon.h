/*
 * A mock device's memory and kernels: those of the health check, run on the host. Its faults:
 *
 *   wrong_answers   one multiprocessor's results are off by a bit
 *   returns_zeros   kernels are accepted, and write nothing
 *   stuck_bit       1 or 2: a bit of its memory always reads 0, or always 1
 *   aliased         two addresses share a cell
 *   bad_tensor_cores
 *   wrong_from_rounds   results are wrong only under a load of that many rounds
 */
#pragma once

#include <sys/mman.h>
#include <sys/param.h>

#include "device/test_kernels/kernels.h"
#include "tests/mocks/state.h"

enum {
    MULTIPROCESSORS = 2,
    BLOCK = 256,
    SWEPT_WORDS = 1 << 18, /* of a buffer, which may be far larger than the host's memory */
    FAULTY_WORD = SWEPT_WORDS - 7,
    HEADER = 4096,
};

static inline void *silicon_allocate(int device, size_t size)
{
    state_log("allocate", device, size);
    char *pages = mmap(NULL, HEADER + size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    *(size_t *)pages = size;
    return pages + HEADER;
}

/* Returns its size. */
static inline size_t silicon_release(void *address)
{
    char *pages = (char *)address - HEADER;
    size_t size = *(size_t *)pages;
    munmap(pages, HEADER + size);
    return size;
}

static inline void silicon_sweep(int device, u64 *words, u64 *report, u64 count, u64 seed, u32 step)
{
    rig_sweep(words, report, MIN(count, SWEPT_WORDS), seed, step, 0, 1);
    if (count <= FAULTY_WORD)
        return;
    long long stuck = state_number(device, "stuck_bit", 0);
    if (stuck)
        words[FAULTY_WORD] = (words[FAULTY_WORD] & ~(u64)0x100) | (stuck == 2 ? 0x100 : 0);
    if (state_number(device, "aliased", 0))
        words[FAULTY_WORD % (SWEPT_WORDS / 2)] = words[FAULTY_WORD];
}

/* The product of a 16 x 8 and an 8 x 8 matrix, dealt out to 32 lanes as mma.m16n8k8 does it. */
static inline void silicon_tensor(u64 *words, u64 count, u32 seed, u32 rounds)
{
    float sums[16][8] = {0};
    for (u32 i = 0; i < 16 * 8 * 8; i++)
        sums[i / 64][i / 8 % 8] += (float)rounds *
                                   (float)((seed + i / 64 * 8 + i % 8) * 2654435761U >> 28) *
                                   (float)((seed + 128 + i % 64) * 2654435761U >> 28);
    for (u64 i = 0; i < count; i++) {
        const float *upper = &sums[i % 32 / 4][i % 4 * 2];
        const float *lower = &sums[i % 32 / 4 + 8][i % 4 * 2];
        words[i] =
            ((((u32)upper[0] * 31 + (u32)upper[1]) * 31 + (u32)lower[0]) * 31 + (u32)lower[1]) ^
            (u32)i;
    }
}

/* `arguments` point at the five of struct test_kernel_arguments. */
static inline void silicon_launch(int device, const char *kernel, void *const *arguments)
{
    u64 *words = *(u64 **)arguments[0];
    u64 count = *(u64 *)arguments[2];
    u64 seed = *(u64 *)arguments[3];
    u32 step = *(u32 *)arguments[4];
    state_reach(device, "launch");
    if (state_number(device, "returns_zeros", 0))
        return;
    if (strcmp(kernel, "rig_sweep") == 0) {
        silicon_sweep(device, words, *(u64 **)arguments[1], count, seed, step);
        return;
    }

    bool is_tensor = strcmp(kernel, "rig_tensor") == 0;
    u64 block[BLOCK]; /* every block has the same answers */
    if (is_tensor)
        silicon_tensor(block, BLOCK, (u32)seed, step);
    else
        rig_mix(block, NULL, BLOCK, seed, step, 0, 1);
    bool is_wrong = state_fault(device, is_tensor ? "bad_tensor_cores" : "wrong_answers") ||
                    (!is_tensor && step >= state_number(device, "wrong_from_rounds", INT_MAX));
    u64 units = (u64)state_number(device, "working_multiprocessors", MULTIPROCESSORS);
    for (u64 i = 0; i < count; i++) {
        u64 unit = i / BLOCK % units;
        words[i] = (block[i % BLOCK] ^ (i - i % BLOCK) ^ (is_wrong && unit == 1)) | unit << 32;
    }
}
