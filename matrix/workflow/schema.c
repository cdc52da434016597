#include "matrix/workflow/schema.h"

#include <ctype.h>

#include "base/text.h"
#include "matrix/expr/template.h"

enum { ID_LIMIT = 100 };

static const char *const context_names[] = {"github",   "inputs", "vars",    "needs",
                                            "strategy", "matrix", "secrets", "env",
                                            "steps",    "job",    "runner",  "jobs"};

/* What a place may use. The first bits go with `context_names`. */
enum {
    EVENT = 7 << 0, /* github, inputs, vars */
    NEEDS = EVENT | 1 << 3,
    CELL = NEEDS | 3 << 4, /* strategy, matrix */
    SECRETS = 1 << 6,
    ENV = 1 << 7,
    RUNNER = CELL | ENV | 7 << 8, /* steps, job, runner */
    JOBS = 1 << 11,
    FILES = 1 << 12,
    STATUS = 1 << 13,
    STEP = RUNNER | SECRETS | FILES,
};

enum form {
    UNREAD,    /* has no bearing on a plan, and takes no expressions */
    ANY,       /* its shape is checked once it is evaluated, if at all */
    TEXT,      /* a scalar */
    CONDITION, /* an `if` */
    VARIABLES, /* a map of scalars */
    FIELDS,    /* a map with the keys of `inner` */
    SHORTHAND, /* the same, or a scalar */
    NAMED,     /* a map of any keys, each value as `inner` says */
    LIST,      /* a list, each item as `inner` says */
};

/* A key may use what its own rule allows and what those above it do. Tables end with no key. */
struct rule {
    const char *key;
    enum form form;
    unsigned uses;
    const struct rule *inner;
};

static const struct rule container_fields[] = {
    {"image", TEXT},   {"options", TEXT},    {"env", VARIABLES, RUNNER | SECRETS},
    {"ports", ANY},    {"volumes", ANY},     {"credentials", VARIABLES, SECRETS | ENV},
    {"command", TEXT}, {"entrypoint", TEXT}, {0},
};
static const struct rule service = {"a service", SHORTHAND, 0, container_fields};

static const struct rule run_fields[] = {{"shell", TEXT}, {"working-directory", TEXT}, {0}};
static const struct rule workflow_defaults[] = {{"run", FIELDS, 0, run_fields}, {0}};
static const struct rule job_defaults[] = {{"run", FIELDS, CELL | ENV, run_fields}, {0}};

static const struct rule strategy_fields[] = {
    {"matrix", ANY}, {"fail-fast", TEXT}, {"max-parallel", TEXT}, {0}};
static const struct rule environment_fields[] = {
    {"name", TEXT}, {"url", TEXT, RUNNER}, {"deployment", TEXT}, {0}};

static const struct rule step;
static const struct rule step_fields[] = {
    {"name", TEXT, STEP},
    {"id", TEXT},
    {"if", CONDITION, RUNNER | FILES | STATUS},
    {"run", TEXT, STEP},
    {"shell", TEXT},
    {"working-directory", TEXT, STEP},
    {"uses", TEXT},
    {"with", VARIABLES, STEP},
    {"env", VARIABLES, STEP},
    {"continue-on-error", TEXT, STEP},
    {"timeout-minutes", TEXT, STEP},
    {"background", TEXT},
    {"wait", UNREAD},
    {"wait-all", UNREAD},
    {"cancel", UNREAD},
    {"parallel", LIST, 0, &step},
    {0},
};
static const struct rule step = {"a step", FIELDS, 0, step_fields};

/* clang-format off */
#define FIELDS_OF_ANY_JOB                      \
    {"name", TEXT, CELL},                      \
    {"needs", ANY},                            \
    {"if", CONDITION, NEEDS | STATUS},         \
    {"strategy", FIELDS, NEEDS, strategy_fields}, \
    {"permissions", UNREAD},                   \
    {"concurrency", ANY, CELL}
/* clang-format on */

static const struct rule job_fields[] = {
    FIELDS_OF_ANY_JOB,
    {"runs-on", ANY, CELL},
    {"container", SHORTHAND, CELL, container_fields},
    {"services", NAMED, CELL, &service},
    {"env", VARIABLES, CELL | SECRETS},
    {"defaults", FIELDS, 0, job_defaults},
    {"steps", LIST, 0, &step},
    {"outputs", NAMED, 0, &(const struct rule){"an output", TEXT, RUNNER | SECRETS}},
    {"environment", SHORTHAND, CELL, environment_fields},
    {"timeout-minutes", TEXT, CELL},
    {"cancel-timeout-minutes", TEXT, CELL},
    {"continue-on-error", TEXT, CELL},
    {"snapshot", UNREAD},
    {0},
};

static const struct rule call_fields[] = {
    FIELDS_OF_ANY_JOB,
    {"uses", TEXT},
    {"with", VARIABLES, CELL},
    {"secrets", ANY, CELL | SECRETS},
    {0},
};

static const struct rule input_fields[] = {
    {"description", UNREAD}, {"type", TEXT}, {"required", TEXT}, {"default", TEXT, EVENT}, {0}};
static const struct rule output_fields[] = {
    {"description", UNREAD}, {"value", TEXT, EVENT | JOBS}, {0}};
static const struct rule workflow_call_fields[] = {
    {"inputs", NAMED, 0, &(const struct rule){"an input", FIELDS, 0, input_fields}},
    {"outputs", NAMED, 0, &(const struct rule){"an output", FIELDS, 0, output_fields}},
    {"secrets", UNREAD},
    {0},
};

static const struct rule workflow_fields[] = {
    {"name", UNREAD},
    {"description", UNREAD},
    {"run-name", TEXT, EVENT},
    {"on", UNREAD},
    {"permissions", UNREAD},
    {"env", VARIABLES, EVENT | SECRETS},
    {"defaults", FIELDS, 0, workflow_defaults},
    {"concurrency", ANY, EVENT},
    {"jobs", UNREAD},
    {0},
};

struct checker {
    struct arena *arena;
    struct usage *usage;
    struct warnings *warnings;
    struct error *error;
};

static bool check_expressions(struct checker *checker, const struct rule *rule, unsigned uses,
                              const struct value *value)
{
    if (!template_has_expressions(value))
        return true;
    if (!uses && template_is_computed(value))
        return error_at(checker->error, value->at, "%s cannot hold an expression", rule->key);
    SCOPED_ARENA(scratch);
    struct value *contexts = value_map(&scratch);
    for (size_t i = 0; i < COUNT_OF(context_names); i++)
        if (uses >> i & 1)
            value_put(&scratch, contexts, context_names[i], &value_null);
    struct scope scope = {
        .contexts = contexts,
        .forbidden = (uses & FILES ? 0 : CALLS_HASH_FILES) | (uses & STATUS ? 0 : CALLS_STATUS),
        .in_job_condition = uses == (NEEDS | STATUS),
        .usage = checker->usage,
    };
    return template_check(value, &scope, checker->error);
}

static bool check(struct checker *checker, const struct rule *rule, unsigned uses,
                  const struct value *value);

static bool check_field(struct checker *checker, const struct rule *fields, unsigned uses,
                        const struct member *member)
{
    for (const struct rule *field = fields; field->key; field++)
        if (text_equal(field->key, member->key))
            return check(checker, field, uses, member->value);
    if (uses && strstr(member->key, "${{"))
        return true; /* which key it is shows when it is evaluated */
    if (text_equal(member->key, "<<"))
        return error_at(checker->error, member->at, "GitHub has no merge key '<<'");
    struct strings keys = {0};
    for (const struct rule *field = fields; field->key; field++)
        array_push(checker->arena, &keys, field->key);
    return error_choice(checker->error, member->at, "key", member->key, keys.items);
}

static bool check_members(struct checker *checker, const struct rule *rule, unsigned uses,
                          const struct value *map)
{
    array_each (member, &map->members) {
        bool valid;
        if (rule->form == VARIABLES)
            valid = value_is_scalar(member->value) || strstr(member->key, "${{") ||
                    check(checker, &(struct rule){member->key, TEXT}, uses, member->value);
        else if (rule->form == NAMED)
            valid = check(checker, rule->inner, uses, member->value);
        else
            valid = check_field(checker, rule->inner, uses, member);
        if (!valid)
            return false;
    }
    if (rule->form != VARIABLES)
        return true;
    warn_about_numbers(checker->warnings, map);
    return check_expressions(checker, rule, uses, map);
}

static bool check(struct checker *checker, const struct rule *rule, unsigned uses,
                  const struct value *value)
{
    uses |= rule->uses;
    if (rule->form == UNREAD || value->type == VALUE_NULL)
        return true;
    if (rule->form == CONDITION) {
        warn_about_condition(checker->warnings, value);
        const struct value *whole = template_from_condition(checker->arena, value, checker->error);
        return whole && check_expressions(checker, rule, uses, whole);
    }
    bool takes_text = rule->form == TEXT || rule->form == SHORTHAND;
    if (rule->form == ANY ||
        (value_is_scalar(value) && (takes_text || template_has_expressions(value))))
        return check_expressions(checker, rule, uses, value);

    if (rule->form == TEXT || value->type != (rule->form == LIST ? VALUE_LIST : VALUE_MAP)) {
        const char *collection = rule->form == LIST ? "a list" : "a map";
        return error_at(checker->error, value->at, "%s must be %s, not %s", rule->key,
                        takes_text ? "text" : collection, value_describe(checker->arena, value));
    }
    array_each (item, &value->items)
        if (!check(checker, rule->inner, uses, *item))
            return false;
    return check_members(checker, rule, uses, value);
}

bool schema_check_workflow(const struct value *root, struct warnings *warnings, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct checker checker = {&scratch, NULL, warnings, error};
    const struct value *call = value_get(value_get(root, "on"), "workflow_call");
    return check(&checker, &(struct rule){"a workflow", FIELDS, 0, workflow_fields}, 0, root) &&
           (!call ||
            check(&checker, &(struct rule){"workflow_call", FIELDS, 0, workflow_call_fields}, 0,
                  call));
}

bool schema_check_job(const struct member *job, struct usage *usage, struct warnings *warnings,
                      struct error *error)
{
    SCOPED_ARENA(scratch);
    struct checker checker = {&scratch, usage, warnings, error};
    bool calls = value_get(job->value, "uses") != NULL;
    struct rule rule = {"a job", FIELDS, 0, calls ? call_fields : job_fields};
    return schema_check_id(job->key, job->at, error) && check(&checker, &rule, 0, job->value) &&
           (calls || value_get(job->value, "runs-on") ||
            error_at(error, job->at, "the job '%s' needs runs-on or uses", job->key));
}

bool schema_check_id(const char *id, struct position at, struct error *error)
{
    bool valid = (isalpha((unsigned char)*id) || *id == '_') && !text_starts_with(id, "__") &&
                 strlen(id) < ID_LIMIT;
    for (const char *c = id; valid && *c; c++)
        valid = isalnum((unsigned char)*c) || *c == '_' || *c == '-';
    return valid ||
           error_at(error, at,
                    "'%.200s' cannot be an id: use fewer than %d letters, digits, '_' and '-', "
                    "and start with a letter or a single '_'",
                    id, ID_LIMIT);
}
