#include "matrix/project/audit.h"

#include <strings.h>

#include "base/text.h"
#include "matrix/expr/template.h"
#include "matrix/project/contexts.h"
#include "matrix/project/spec.h"

/* Where the result of an expression goes. */
struct destination {
    enum { TO_DECISION, TO_VARIABLE, TO_COMMAND } type;
    const char *name; /* of the variable or the key */
};

struct auditor {
    struct arena *arena;
    struct scope scope;
    const struct value *declared; /* the inputs */
    struct value *tainted;        /* the variables that may hold untrusted text, as keys */
    bool any_tainted;             /* one has a computed name, so any variable may */
    struct audit *audit;
    struct error *error;
};

static bool is_of(const struct reference *reference, const char *context)
{
    return strcasecmp(reference->context, context) == 0;
}

static bool is_free_text(const struct value *input)
{
    static const char *const closed[] = {"boolean", "number", "choice", NULL};
    return text_index(value_get_text(input, "type", ""), closed) < 0;
}

static bool is_untrusted(const struct auditor *auditor, const struct reference *reference)
{
    static const char *const plain_keys[] = {"event_name", "ref_type",  "sha",
                                             "repository", "workspace", NULL};
    const char *key = reference->key;
    if (is_of(reference, "github"))
        return !key || text_index(key, plain_keys) < 0;
    if (is_of(reference, "inputs"))
        return !key || is_free_text(value_get(auditor->declared, key));
    return is_of(reference, "env") &&
           (!key || auditor->any_tainted || value_get(auditor->tainted, key));
}

static bool check_key(struct auditor *auditor, const struct reference *reference,
                      struct position at)
{
    const char *key = reference->key;
    bool of_github = is_of(reference, "github");
    auditor->audit->uses_github |= of_github;
    if (key && of_github && text_index(key, contexts_github_keys) < 0)
        return error_choice(auditor->error, at, "key of github", key, contexts_github_keys);
    if (!key || !is_of(reference, "inputs") || value_get(auditor->declared, key))
        return true;
    struct strings names = value_keys(auditor->arena, auditor->declared);
    return names.count ? error_choice(auditor->error, at, "input", key, names.items)
                       : error_at(auditor->error, at, "declare the input '%s' under inputs", key);
}

static bool follow(struct auditor *auditor, const struct reference *reference, struct position at,
                   struct destination to)
{
    if (!check_key(auditor, reference, at))
        return false;
    if (to.type == TO_DECISION || !reference->reaches_result || !is_untrusted(auditor, reference))
        return true;
    if (to.type == TO_COMMAND)
        return error_at(
            auditor->error, at,
            "%s%s%s may hold anyone's text, so it cannot be pasted into %s; put it in a "
            "variable under env, and write \"$NAME\"",
            reference->context, reference->key ? "." : "", reference->key ?: "", to.name);
    value_put(auditor->arena, auditor->tainted, to.name, &value_null);
    auditor->any_tainted |= strstr(to.name, "${{") != NULL;
    return true;
}

static bool audit_text(struct auditor *auditor, const char *text, struct position at,
                       struct destination to)
{
    struct arena *arena = auditor->arena;
    struct template_pieces pieces = {0};
    struct references references = {0};
    if (!template_split(arena, &(struct value){VALUE_STRING, at, .text = text}, &pieces,
                        auditor->error))
        return false;
    array_each (piece, &pieces) {
        if (!piece->source || text_equal(piece->source, "insert"))
            continue;
        const struct expr *expr =
            expr_parse(arena, piece->source, at, &auditor->scope, auditor->error);
        if (!expr)
            return false;
        flow_references(arena, expr, &references);
        flow_contains_items(arena, expr, "labels", &auditor->audit->labels);
    }
    array_each (reference, &references)
        if (!follow(auditor, reference, at, to))
            return false;
    return true;
}

static bool audit_tree(struct auditor *auditor, const struct value *value, struct destination to)
{
    array_each (item, &value->items)
        if (!audit_tree(auditor, *item, to))
            return false;
    array_each (member, &value->members)
        if (!audit_text(auditor, member->key, member->at, to) ||
            !audit_tree(auditor, member->value, to))
            return false;
    return value->type != VALUE_STRING || audit_text(auditor, value->text, value->at, to);
}

/* Whoever can name a variable, such as BASH_ENV, can run a command. */
static bool audit_variables(struct auditor *auditor, const struct value *env)
{
    static const struct destination to_names = {TO_COMMAND, "the names of variables"};
    if (env->type != VALUE_MAP)
        return audit_tree(auditor, env, to_names);
    array_each (variable, &env->members) {
        bool inserts = strstr(variable->key, "${{") && strstr(variable->key, "insert");
        if (!audit_text(auditor, variable->key, variable->at, to_names) ||
            !audit_tree(auditor, variable->value,
                        inserts ? to_names : (struct destination){TO_VARIABLE, variable->key}))
            return false;
    }
    return true;
}

static bool audit_map(struct auditor *auditor, const struct value *map,
                      const struct map_spec *spec);

static bool audit_member(struct auditor *auditor, const struct member *member,
                         const struct map_spec *spec)
{
    const struct value *value = member->value;
    const struct key_spec *key = spec_find(spec, member->key);
    if (text_equal(member->key, "env"))
        return audit_variables(auditor, value);
    if (text_equal(member->key, "if"))
        return (value = template_from_condition(auditor->arena, value, auditor->error)) &&
               audit_tree(auditor, value, (struct destination){TO_DECISION});
    if (key && key->entries) {
        array_each (entry, &value->items)
            if (!audit_map(auditor, *entry, key->entries))
                return false;
        return key->shape == SHAPE_NAMED || audit_map(auditor, value, key->entries);
    }
    bool is_harmless = text_equal(member->key, "name") || settings_find(member->key);
    return audit_tree(auditor, value,
                      (struct destination){is_harmless ? TO_DECISION : TO_COMMAND, member->key});
}

static bool audit_map(struct auditor *auditor, const struct value *map, const struct map_spec *spec)
{
    array_each (member, &map->members)
        if (!audit_member(auditor, member, spec))
            return false;
    return true;
}

bool audit_project(struct arena *arena, const struct value *root, const struct value *contexts,
                   struct audit *audit, struct error *error)
{
    static const char *const set_by_runner[] = {"GITHUB_HEAD_REF", "GITHUB_BASE_REF", "GITHUB_REF",
                                                "GITHUB_REF_NAME", "GITHUB_WORKFLOW_REF"};
    struct auditor auditor = {
        arena, {contexts}, value_get(root, "inputs"), value_map(arena), .audit = audit, error};
    for (size_t i = 0; i < COUNT_OF(set_by_runner); i++)
        value_put(arena, auditor.tainted, set_by_runner[i], &value_null);

    /* Variables are set in this order, before anything else can see them. */
    if (!audit_variables(&auditor, value_get(root, "env") ?: &value_null))
        return false;
    array_each (platform, value_get_items(root, "platforms"))
        if (!audit_variables(&auditor, value_get(*platform, "env") ?: &value_null))
            return false;
    return audit_map(&auditor, root, &project_spec);
}
