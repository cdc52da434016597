#include "orchestrator/report/timeline/renames.h"

#include <ctype.h>
#include <strings.h>

enum { UNRELATED = -1 };

static bool follows_product(const char *name, const char *number)
{
    static const char *const products[] = {"cu",     "cuda",  "rocm",    "oneapi", "py",
                                           "python", "torch", "pytorch", "triton", "jax",
                                           "gcc",    "clang", "llvm",    "driver"};
    const char *end = number > name && strchr("-_ ", number[-1]) ? number - 1 : number;
    const char *word = end;
    while (word > name && isalpha((unsigned char)word[-1]))
        word--;
    for (size_t i = 0; i < COUNT_OF(products); i++)
        if (strlen(products[i]) == (size_t)(end - word) &&
            strncasecmp(word, products[i], (size_t)(end - word)) == 0)
            return true;
    return false;
}

/* The length of the version that starts at `place` within `name`, or 0. */
static size_t version_length(const char *name, const char *place)
{
    size_t length = strspn(place, "0123456789");
    bool dotted = false;
    while (length && place[length] == '.' && isdigit((unsigned char)place[length + 1])) {
        length += 1 + strspn(place + length + 1, "0123456789");
        dotted = true;
    }
    return length && (dotted || follows_product(name, place)) ? length : 0;
}

/* How many versions the names have in common, if they differ in nothing else. */
static int common_versions(const char *old_name, const char *new_name)
{
    int common = 0;
    const char *older = old_name;
    const char *newer = new_name;
    while (*older || *newer) {
        size_t old_length = version_length(old_name, older);
        size_t new_length = version_length(new_name, newer);
        if (old_length && new_length) {
            common += old_length == new_length && memcmp(older, newer, old_length) == 0;
            older += old_length;
            newer += new_length;
        } else if (*older++ != *newer++) {
            return UNRELATED;
        }
    }
    return common;
}

/* Higher is better: first by versions in common, then by how soon the one followed the other. */
static double match_score(const struct track *older, const struct track *newer)
{
    int common = older->last < newer->first ? common_versions(older->name, newer->name) : UNRELATED;
    return common == UNRELATED ? UNRELATED
                               : common + 1.0 / (double)(newer->first - older->last + 1);
}

/* Whether neither has another match that is as good. Names that begin later are not counted. */
static bool is_best_match(const struct tracks *tracks, const struct track *older,
                          const struct track *newer)
{
    double score = match_score(older, newer);
    if (score == UNRELATED)
        return false;
    array_each (other, tracks)
        if (*other != older && *other != newer &&
            (match_score(*other, newer) >= score ||
             ((*other)->first == newer->first && match_score(older, *other) >= score)))
            return false;
    return true;
}

static void take_over_squares(const struct track *older, struct track *newer)
{
    for (ptrdiff_t run = older->first; run <= older->last; run++)
        newer->squares[run] = older->squares[run];
    newer->first = older->first;
}

/* The tracks are in the order in which they began, so a chain of bumps is joined link by link. */
void renames_join(struct tracks *tracks)
{
    for (size_t newer = 0; newer < tracks->count; newer++) {
        for (size_t older = 0; older < newer; older++) {
            struct track **items = tracks->items;
            if (!is_best_match(tracks, items[older], items[newer]))
                continue;
            take_over_squares(items[older], items[newer]);
            memmove(items + older, items + older + 1, (tracks->count-- - older) * sizeof *items);
            newer--;
            break;
        }
    }
}
