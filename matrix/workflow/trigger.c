#include "matrix/workflow/trigger.h"

#include <strings.h>

#include "base/data/json.h"
#include "base/path.h"
#include "base/text.h"
#include "matrix/expr/coerce.h"
#include "matrix/expr/inputs.h"
#include "matrix/expr/supplied.h"
#include "matrix/expr/unknown.h"

enum { DISPATCH_LENGTH_LIMIT = 65535 };

/* The keys of `github` that come from the repository. Opening one takes longer than a plan. */
struct source {
    struct arena *arena;
    const struct workflow_options *options;
    const char *folder, *event, *ref, *name;
    struct value *keys; /* NULL until one is asked for */
};

static bool is_event(const char *event, const char *name)
{
    return event && text_equal(event, name);
}

static struct value *describe(const struct source *source)
{
    struct arena *arena = source->arena;
    struct repository repository = source->options->describe(arena, source->folder, source->ref);
    struct value *keys = value_map(arena);
    const char *name = source->name ? source->name : repository.name;
    value_put_text(arena, keys, "repository", name);
    if (name)
        value_put_text(arena, keys, "repository_owner",
                       arena_copy(arena, name, strcspn(name, "/")));

    bool in_full = source->ref && text_starts_with(source->ref, "refs/");
    const char *ref = in_full ? source->ref : repository.ref;
    if (!ref && source->ref)
        ref = arena_format(arena, "refs/heads/%s", source->ref);
    /* A pull request runs on a commit that GitHub makes, or on its base; the branch is its head. */
    bool is_request = source->event && text_starts_with(source->event, "pull_request");
    if (ref && (in_full || !is_request))
        contexts_put_ref(arena, keys, ref);
    else if (ref && text_starts_with(ref, "refs/heads/"))
        value_put_text(arena, keys, "head_ref", ref + strlen("refs/heads/"));
    if (!is_request)
        value_put_text(arena, keys, "sha", repository.commit);
    return keys;
}

static const struct value *supply(void *data, const char *key)
{
    static const char *const keys[] = {"repository", "repository_owner", "ref", "ref_name",
                                       "ref_type",   "head_ref",         "sha"};
    struct source *source = data;
    for (size_t i = 0; i < COUNT_OF(keys) && !source->keys; i++)
        if (strcasecmp(key, keys[i]) == 0)
            source->keys = describe(source);
    return value_get(source->keys, key);
}

/* Sets `*event` to NULL if it is not known. */
static bool find_event(struct arena *arena, const struct workflow *workflow, bool has_inputs,
                       const char **event, struct warnings *warnings, struct error *error)
{
    static const struct position option = {.file = "--event"};
    if (!*event) {
        if (has_inputs)
            *event = workflow_has_event(workflow, EVENT_DISPATCH) ? EVENT_DISPATCH : EVENT_CALL;
        else if (workflow->events.count == 1)
            *event = workflow->events.items[0];
        return true;
    }
    if (workflow_has_event(workflow, *event))
        return true;
    if (!contexts_check_event(*event, error))
        return false;
    if (!workflow_has_event(workflow, EVENT_CALL))
        warn_at(warnings, option, "%s does not start this workflow (its events: %s)", *event,
                text_join(arena, &workflow->events, ", "));
    return true;
}

/* Those of -f, and those of --set inputs.NAME. */
static const struct value *given_inputs(struct arena *arena, const struct trigger *trigger,
                                        const struct value *supplied, struct error *error)
{
    struct value *given = inputs_parse(arena, &trigger->inputs, error);
    if (given && value_get(supplied, "inputs"))
        value_put_all(arena, given, value_get(supplied, "inputs"));
    return given;
}

/* The event whose inputs apply. A workflow that `event` does not start must have been called. */
static const char *event_with_inputs(const struct workflow *workflow, const char *event)
{
    return workflow_has_event(workflow, event) ? event : EVENT_CALL;
}

static const struct value *find_inputs(struct arena *arena, const struct workflow *workflow,
                                       const char *event, struct inputs_request *request,
                                       struct error *error)
{
    const struct value *dispatched = workflow_declared(workflow, EVENT_DISPATCH, "inputs");
    if (dispatched && dispatched->members.count > INPUTS_LIMIT) {
        error_at(error, dispatched->at, EVENT_DISPATCH " takes at most %d inputs, not %zu",
                 INPUTS_LIMIT, dispatched->members.count);
        return NULL;
    }
    if (!event)
        return dispatched || workflow_declared(workflow, EVENT_CALL, "inputs")
                   ? unknown_open_map(arena, "inputs")
                   : value_map(arena);
    const char *declarer = event_with_inputs(workflow, event);
    request->declared = workflow_declared(workflow, declarer, "inputs");
    if (!request->declared && request->given->members.count) {
        error_set(error, STATUS_USAGE, "this workflow takes no inputs on %s", event);
        return NULL;
    }
    request->scope = text_equal(declarer, EVENT_CALL) ? request->scope : NULL;
    return inputs_resolve(arena, request, error);
}

/* `github.event`, as far as it follows from the event's name. */
static struct value *payload_of(struct arena *arena, const char *event, const struct value *inputs)
{
    struct value *payload = unknown_open_map(arena, "github.event");
    if (!event)
        return payload;
    if (!text_starts_with(event, "pull_request"))
        value_put(arena, payload, "pull_request", &value_null);
    struct value *texts = value_map(arena);
    array_each (input, &inputs->members)
        value_put(arena, texts, input->key,
                  input->value->unknown ? input->value
                                        : value_string(arena, coerce_text(arena, input->value)));
    value_put(arena, payload, "inputs", is_event(event, EVENT_DISPATCH) ? texts : &value_null);
    return payload;
}

static struct value *github_context(struct arena *arena, const struct workflow *workflow,
                                    const struct source *source)
{
    struct value *github = unknown_open_map(arena, "github");
    github->unknown->supply = supply;
    github->unknown->source = memcpy(arena_new(arena, struct source), source, sizeof *source);
    value_put_text(arena, github, "event_name", source->event);
    if (source->event && !text_starts_with(source->event, "pull_request")) {
        value_put_text(arena, github, "head_ref", "");
        value_put_text(arena, github, "base_ref", "");
    }
    /* A called workflow sees its caller's name. */
    if (workflow_has_event(workflow, source->event ? source->event : "") ||
        !workflow_has_event(workflow, EVENT_CALL))
        value_put_text(arena, github, "workflow", value_get_text(workflow->root, "name", NULL));
    return github;
}

struct value *trigger_contexts(struct arena *arena, const struct workflow *workflow,
                               const struct workflow_options *options, const struct value *supplied,
                               struct warnings *warnings, struct error *error)
{
    const struct trigger *trigger = &options->trigger;
    const struct value *given_values = value_get(supplied, "github");
    const char *named =
        trigger->event ? trigger->event : value_get_text(given_values, "event_name", NULL);
    const char *event = named;
    const struct value *given = given_inputs(arena, trigger, supplied, error);
    if (!given || !find_event(arena, workflow, given->members.count, &event, warnings, error))
        return NULL;

    struct source source = {
        .arena = arena,
        .options = options,
        .folder = path_folder(arena, workflow->root->at.file),
        .event = is_event(event, EVENT_CALL) ? NULL : event, /* the caller's */
        .ref = trigger->ref ? trigger->ref : value_get_text(given_values, "ref", NULL),
        .name = value_get_text(given_values, "repository", NULL),
    };
    struct value *github = github_context(arena, workflow, &source);
    struct value *contexts = value_map(arena);
    value_put(arena, contexts, "github", supplied_merge(arena, github, given_values));
    value_put(arena, contexts, "inputs", value_map(arena));
    value_put(arena, contexts, "vars", supplied_context(arena, supplied, "vars"));
    value_put(arena, contexts, "secrets", supplied_context(arena, supplied, "secrets"));

    struct inputs_request request = {.given = given,
                                     .scope = &(struct scope){contexts},
                                     .required_are_unknown = true,
                                     .all_are_unknown = !named && !given->members.count};
    const struct value *inputs = find_inputs(arena, workflow, event, &request, error);
    if (!inputs)
        return NULL;
    value_put(arena, github, "event", payload_of(arena, source.event, inputs));
    value_put(arena, contexts, "github", supplied_merge(arena, github, given_values));
    value_put(arena, contexts, "inputs", inputs);
    return contexts;
}

bool trigger_check_dispatch(struct arena *arena, const struct workflow *workflow,
                            const struct value *given, struct error *error)
{
    if (!workflow_has_event(workflow, EVENT_DISPATCH))
        return error_at(error, workflow->root->at,
                        "this workflow cannot be dispatched: add " EVENT_DISPATCH " under 'on'");
    size_t length = expr_length(json_text(arena, given));
    if (length > DISPATCH_LENGTH_LIMIT)
        return error_at(error, given->at, "the inputs take %zu characters; GitHub's limit is %d",
                        length, DISPATCH_LENGTH_LIMIT);
    struct inputs_request request = {workflow_declared(workflow, EVENT_DISPATCH, "inputs"), given};
    return inputs_resolve(arena, &request, error) != NULL;
}
