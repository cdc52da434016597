#include "matrix/project/health_checks.h"

#include "base/text.h"
#include "matrix/expr/template.h"

static const char *const policy_names[] = {
    [CHECK_POLICY_FAIL] = "fail", [CHECK_POLICY_WARN] = "warn", [CHECK_POLICY_OFF] = "off", NULL};

/* docs/reference/health.md describes them. */
static const char *const check_names[] = {
    "disk",    "inodes",  "shm",       "host-memory",   "accelerator",   "devices",
    "model",   "probe",   "retry",     "memory-in-use", "compute",       "copies",
    "memory",  "peers",   "burn",      "tensor-cores",  "bandwidth",     "nvml",
    "inforom", "ecc",     "remapping", "recovery",      "fabric",        "throttling",
    "pcie",    "nvlink",  "xids",      "ras",           "survivability", "node",
    "holders", "missing", "clocks",    "caches",
};

static bool is_one_xid(const char *name)
{
    if (!text_starts_with(name, "xid-"))
        return false;
    const char *number = name + strlen("xid-");
    return *number && !number[strspn(number, "0123456789")];
}

enum check_policy health_checks_policy(const struct value *policies, const char *name)
{
    int policy = text_index(value_get_text(policies, name, ""), policy_names);
    if (policy < 0 && is_one_xid(name))
        return health_checks_policy(policies, "xids");
    return policy < 0 ? CHECK_POLICY_DEFAULT : (enum check_policy)policy;
}

bool health_checks_validate(struct arena *arena, const struct value *policies,
                            const struct steps *checks, struct error *error)
{
    if (!policies)
        return true;
    struct strings names = {0};
    for (size_t i = 0; i < COUNT_OF(check_names); i++)
        array_push(arena, &names, check_names[i]);
    array_each (step, checks)
        array_push(arena, &names, (*step).name);

    array_each (member, &policies->members) {
        const char *word = member->value->text;
        if (!is_one_xid(member->key) && text_index(member->key, names.items) < 0)
            return error_choice(error, member->at, "check", member->key, names.items);
        if (word && *word && !template_has_expressions(member->value) &&
            text_index(word, policy_names) < 0)
            return error_choice(error, member->value->at,
                                arena_format(arena, "value of %s", member->key), word,
                                policy_names);
    }
    return true;
}
