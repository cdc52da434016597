#include "matrix/project/contexts.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "base/data/json.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process/environment.h"
#include "base/text.h"
#include "matrix/expr/field.h"
#include "matrix/expr/inputs.h"
#include "matrix/expr/supplied.h"
#include "matrix/expr/template.h"
#include "matrix/project/spec.h"

enum { LARGEST_EVENT = 32 << 20 };

#define NAME_START "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

const char *const contexts_github_keys[] = {
    "event_name", "event", "ref",        "ref_name", "ref_type",  "head_ref",
    "base_ref",   "sha",   "repository", "actor",    "workspace", NULL,
};

/* The inputs that orchestrator/github/contract.h names. */
static const char *const reserved_inputs[] = {"cells", "tests", "commit", "options", "nonce"};

static const char event_names[] =
    "push pull_request pull_request_target merge_group schedule workflow_dispatch workflow_call"
    " workflow_run repository_dispatch release branch_protection_rule check_run check_suite create"
    " delete deployment deployment_status discussion discussion_comment fork gollum image_version"
    " issue_comment issues label milestone page_build public pull_request_review"
    " pull_request_review_comment registry_package status watch";

bool contexts_check_event(const char *name, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct strings names = text_split(&scratch, event_names, " ");
    return text_index(name, names.items) >= 0 ||
           error_choice(error, (struct position){.file = "--event"}, "event", name, names.items);
}

void contexts_put_ref(struct arena *arena, struct value *keys, const char *ref)
{
    const char *slash = strchr(ref + strlen("refs/"), '/');
    value_put_text(arena, keys, "ref", ref);
    value_put_text(arena, keys, "ref_name", slash ? slash + 1 : ref);
    value_put_text(arena, keys, "ref_type", text_starts_with(ref, "refs/tags/") ? "tag" : "branch");
}

/* The runner sets a variable for each key, and writes the event to a file. */
static bool read_job(struct arena *arena, struct value *github, struct error *error)
{
    for (const char *const *key = contexts_github_keys; *key; key++) {
        char *name = arena_format(arena, "GITHUB_%s", *key);
        for (char *letter = name; *letter; letter++)
            *letter = (char)toupper(*letter);
        value_put_text(arena, github, *key, getenv(name));
    }
    const char *path = getenv("GITHUB_EVENT_PATH");
    if (!path || !*path)
        return true;
    SCOPED_BUFFER(text);
    if (!file_read(path, LARGEST_EVENT, &text, error))
        return error_wrap(error, "GITHUB_EVENT_PATH");
    const struct value *event =
        json_parse(arena, buffer_text(&text), text.length, (struct position){path}, error);
    if (event)
        value_put(arena, github, "event", event);
    return event != NULL;
}

/* What --set does not give is absent here, where in a workflow's plan it is unknown. */
static const struct value *merge(struct arena *arena, const struct value *value,
                                 const struct value *supplied)
{
    if (!supplied->unknown)
        return supplied;
    struct value *map = value_map(arena);
    value_put_all(arena, map, value ?: &value_null);
    array_each (member, &supplied->members)
        value_put(arena, map, member->key,
                  merge(arena, value_get(value, member->key), member->value));
    return map;
}

static const struct value *apply_set(struct arena *arena, const struct value *github,
                                     const struct strings *set, struct error *error)
{
    const struct value *supplied = supplied_read(arena, set, error);
    if (!supplied || !set->count)
        return supplied ? github : NULL;
    const struct value *given_values = value_get(supplied, "github");
    if (!given_values || supplied->members.count > 1) {
        error_set(error, STATUS_USAGE, "for a project file, --set takes only paths in github");
        return NULL;
    }
    return field_check_keys(arena, given_values, "github", contexts_github_keys, error)
               ? merge(arena, github, given_values)
               : NULL;
}

static const struct value *make_github(struct arena *arena, const char *folder,
                                       const struct trigger *trigger, struct error *error)
{
    struct value *github = value_map(arena);
    const char *ref = trigger->ref;
    value_put_text(arena, github, "event_name", trigger->event ?: "workflow_dispatch");
    value_put(arena, github, "event", value_map(arena));
    if (trigger->event ? !contexts_check_event(trigger->event, error)
                       : environment_is_github_actions() && !read_job(arena, github, error))
        return NULL;
    if (!value_get(github, "workspace"))
        value_put_text(arena, github, "workspace",
                       path_find_above(arena, folder, ".git") ?: folder);
    if (ref)
        contexts_put_ref(
            arena, github,
            text_starts_with(ref, "refs/") ? ref : arena_format(arena, "refs/heads/%s", ref));
    return apply_set(arena, github, &trigger->set, error);
}

static bool check_input(struct arena *arena, const struct member *input, struct error *error)
{
    const char *name = input->key;
    const struct value *default_value = value_get(input->value, "default");
    const struct value *required = value_get(input->value, "required");
    if (!strspn(name, NAME_START) || name[strspn(name, NAME_START "0123456789-")])
        return error_at(error, input->at, "'%s' cannot name an input: use letters, digits, - and _",
                        name);
    for (size_t i = 0; i < COUNT_OF(reserved_inputs); i++)
        if (strcasecmp(name, reserved_inputs[i]) == 0)
            return error_at(error, input->at, "the workflow needs the input '%s' itself", name);
    if (!spec_check(arena, input->value, &input_spec, NULL, error) ||
        !field_text(arena, value_get(input->value, "description"), "description",
                    &(const char *){NULL}, error))
        return false;
    if (required && required->type != VALUE_BOOLEAN)
        return error_at(error, required->at, "required must be true or false, not %s",
                        value_describe(arena, required));
    if (template_has_expressions(input->value))
        return error_at(error, input->at, "the input '%s' can hold no expression", name);
    return default_value || !required || !required->boolean ||
           error_at(error, input->at,
                    "the required input '%s' needs a default, for the events that give none", name);
}

static bool check_inputs(struct arena *arena, const struct value *declared, struct error *error)
{
    if (declared->type != VALUE_MAP)
        return error_at(error, declared->at, "inputs must be a map of names, not %s",
                        value_describe(arena, declared));
    if (declared->members.count + COUNT_OF(reserved_inputs) > INPUTS_LIMIT)
        return error_at(error, declared->at, "a project takes at most %zu inputs, not %zu",
                        INPUTS_LIMIT - COUNT_OF(reserved_inputs), declared->members.count);
    struct value *defaults = value_map(arena);
    array_each (input, &declared->members) {
        if (!check_input(arena, input, error))
            return false;
        if (value_get(input->value, "default"))
            value_put(arena, defaults, input->key, value_get(input->value, "default"));
    }
    return inputs_resolve(arena, &(struct inputs_request){declared, defaults}, error);
}

/* A dispatch also has the inputs of the workflow itself. */
static const struct value *make_inputs(struct arena *arena, const struct value *declared,
                                       const struct value *github, const struct trigger *trigger,
                                       struct error *error)
{
    const struct value *sent = value_get(value_get(github, "event"), "inputs") ?: &value_null;
    const struct value *fields = inputs_parse(arena, &trigger->inputs, error);
    if (!fields || (declared && !check_inputs(arena, declared, error)))
        return NULL;
    struct value *given = value_map(arena);
    array_each (input, &sent->members) {
        const struct value *declaration = value_get(declared, input->key);
        if (declaration && (field_is_given(input->value) || !value_get(declaration, "options")))
            value_put(arena, given, input->key, input->value);
    }
    array_each (input, &fields->members)
        if (value_get(declared, input->key) || !trigger->ignore_unknown_inputs)
            value_put(arena, given, input->key, input->value);
    return inputs_resolve(arena, &(struct inputs_request){declared, given}, error);
}

struct value *contexts_make(struct arena *arena, const char *folder, const struct value *declared,
                            const struct trigger *trigger, struct error *error)
{
    const struct value *github = make_github(arena, folder, trigger, error);
    const struct value *inputs =
        github
            ? make_inputs(arena, field_is_given(declared) ? declared : NULL, github, trigger, error)
            : NULL;
    if (!inputs)
        return NULL;
    struct environment environment = environment_inherited(arena);
    struct value *contexts = value_map(arena);
    value_put(arena, contexts, "matrix", &value_null);
    value_put(arena, contexts, "env", environment_to_value(arena, &environment));
    value_put(arena, contexts, "github", github);
    value_put(arena, contexts, "inputs", inputs);
    return contexts;
}
