#include "runners/suites/ctest/pattern.h"

#include <limits.h>
#include <stdint.h>

enum { LONGEST_EXPRESSION = 32 << 10, DEEPEST_NESTING = 100 };

/* Thompson's construction: the search is in a set of these at once. */
struct node {
    enum node_type { NODE_BYTE, NODE_FORK, NODE_START, NODE_END, NODE_MATCH } type;
    uint8_t bytes[(UCHAR_MAX + 1) / 8]; /* those that a NODE_BYTE takes, a bit each */
    struct node *next;
    struct node *other; /* a fork's second way, or NULL */
    uint64_t visit;     /* the last step that reached it */
};

struct pattern {
    struct node *first;
    struct node **waiting; /* the nodes that want a byte, or the end */
    struct node **previous, **stack;
    size_t waiting_count;
    uint64_t step; /* 1 before the first byte */
    bool matched;
};

/* A part of the automaton, whose `last` has no `next` yet. */
struct piece {
    struct node *first, *last;
};

struct compiler {
    struct arena *arena;
    const char *at;
    const char *message;
    size_t nodes;
    int depth;
};

static struct node *make_node(struct compiler *compiler, enum node_type type)
{
    struct node *node = arena_new(compiler->arena, struct node);
    node->type = type;
    compiler->nodes++;
    return node;
}

static struct piece single(struct node *node)
{
    return (struct piece){node, node};
}

static void fail(struct compiler *compiler, const char *message)
{
    compiler->message = compiler->message ?: message;
    compiler->at = "";
}

static void take_range(struct node *node, unsigned char low, unsigned char high)
{
    for (unsigned byte = low; byte <= high; byte++)
        node->bytes[byte / 8] |= 1U << byte % 8;
}

/* After its "[". A "]" that comes first is a member, as is a "-" that comes first or last. */
static void read_set(struct compiler *compiler, struct node *node)
{
    bool negated = *compiler->at == '^';
    const char *first = compiler->at + negated;
    const char *at = first;
    for (; *at && (*at != ']' || at == first); at++) {
        bool is_range = *at == '-' && at != first && at[1] && at[1] != ']';
        unsigned char low = is_range ? at[-1] : *at;
        at += is_range;
        if (low > (unsigned char)*at) {
            fail(compiler, "a range in [] runs backwards");
            return;
        }
        take_range(node, low, (unsigned char)*at);
    }
    for (size_t i = 0; negated && i < sizeof node->bytes; i++)
        node->bytes[i] ^= UINT8_MAX;
    if (*at)
        compiler->at = at + 1;
    else
        fail(compiler, "a [ is not closed");
}

static struct piece read_alternatives(struct compiler *compiler);

static struct piece read_group(struct compiler *compiler)
{
    if (++compiler->depth > DEEPEST_NESTING)
        fail(compiler, "its groups are nested too deeply");
    struct piece group = read_alternatives(compiler);
    compiler->depth--;
    if (*compiler->at == ')')
        compiler->at++;
    else
        fail(compiler, "a ( is not closed");
    return group;
}

static struct piece read_atom(struct compiler *compiler)
{
    char first = *compiler->at++;
    if (first == '(')
        return read_group(compiler);
    if (first == '^' || first == '$')
        return single(make_node(compiler, first == '^' ? NODE_START : NODE_END));

    struct node *node = make_node(compiler, NODE_BYTE);
    if (first == '[')
        read_set(compiler, node);
    else if (first == '.')
        take_range(node, 0, UCHAR_MAX);
    else if (strchr("*+?", first))
        fail(compiler, "a *, + or ? has nothing to repeat");
    else if (first != '\\' || (first = *compiler->at++))
        take_range(node, (unsigned char)first, (unsigned char)first);
    else
        fail(compiler, "it ends with a backslash");
    return single(node);
}

static struct piece read_repetition(struct compiler *compiler)
{
    struct piece atom = read_atom(compiler);
    char sign = *compiler->at;
    if (!sign || !strchr("*+?", sign))
        return atom;
    compiler->at++;
    struct node *fork = make_node(compiler, NODE_FORK);
    fork->other = atom.first;
    if (sign == '?') {
        fork->next = atom.last->next = make_node(compiler, NODE_FORK);
        return (struct piece){fork, fork->next};
    }
    atom.last->next = fork;
    return (struct piece){sign == '*' ? fork : atom.first, fork};
}

static struct piece read_sequence(struct compiler *compiler)
{
    struct piece sequence = single(make_node(compiler, NODE_FORK));
    while (*compiler->at && !strchr("|)", *compiler->at)) {
        struct piece next = read_repetition(compiler);
        sequence.last->next = next.first;
        sequence.last = next.last;
    }
    return sequence;
}

static struct piece read_alternatives(struct compiler *compiler)
{
    struct piece whole = read_sequence(compiler);
    while (*compiler->at == '|') {
        compiler->at++;
        struct piece other = read_sequence(compiler);
        struct node *fork = make_node(compiler, NODE_FORK);
        fork->next = whole.first;
        fork->other = other.first;
        other.last->next = whole.last->next = make_node(compiler, NODE_FORK);
        whole = (struct piece){fork, other.last->next};
    }
    return whole;
}

/* Adds to `waiting` every node that can be reached from this one without a byte. */
static void add_reachable(struct pattern *pattern, struct node *from, bool at_start, bool at_end)
{
    size_t count = 0;
    for (pattern->stack[count++] = from; count;) {
        struct node *node = pattern->stack[--count];
        if (!node || node->visit == pattern->step)
            continue;
        node->visit = pattern->step;
        if (node->type == NODE_MATCH) {
            pattern->matched = true;
        } else if (node->type == NODE_BYTE || (node->type == NODE_END && !at_end)) {
            pattern->waiting[pattern->waiting_count++] = node;
        } else if (node->type != NODE_START || at_start) {
            pattern->stack[count++] = node->next;
            pattern->stack[count++] = node->other;
        }
    }
}

struct pattern *pattern_compile(struct arena *arena, const char *expression, struct error *error)
{
    struct compiler compiler = {arena, expression};
    if (strlen(expression) > LONGEST_EXPRESSION)
        fail(&compiler, "it is too long");
    struct piece whole = read_alternatives(&compiler);
    if (*compiler.at)
        fail(&compiler, "a ) was not opened");
    if (compiler.message) {
        error_set(error, STATUS_FAILED, "%s", compiler.message);
        return NULL;
    }
    whole.last->next = make_node(&compiler, NODE_MATCH);

    struct pattern *pattern = arena_new(arena, struct pattern);
    *pattern = (struct pattern){
        .first = whole.first,
        .waiting = arena_new_array(arena, struct node *, compiler.nodes),
        .previous = arena_new_array(arena, struct node *, compiler.nodes),
        .stack = arena_new_array(arena, struct node *, compiler.nodes + 1),
        .step = 1,
    };
    add_reachable(pattern, pattern->first, true, false);
    return pattern;
}

/* Starts a step, and returns the count of nodes that were waiting, which are now in `previous`. */
static size_t begin_step(struct pattern *pattern)
{
    struct node **before = pattern->waiting;
    size_t count = pattern->waiting_count;
    pattern->waiting = pattern->previous;
    pattern->previous = before;
    pattern->waiting_count = 0;
    pattern->step++;
    return count;
}

bool pattern_add(struct pattern *pattern, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length && !pattern->matched; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        for (size_t count = begin_step(pattern); count--;) {
            const struct node *node = pattern->previous[count];
            if (node->bytes[byte / 8] >> byte % 8 & 1)
                add_reachable(pattern, node->next, false, false);
        }
        add_reachable(pattern, pattern->first, false, false);
    }
    return pattern->matched;
}

bool pattern_end(struct pattern *pattern)
{
    bool empty = pattern->step == 1;
    for (size_t count = begin_step(pattern); count--;)
        if (pattern->previous[count]->type == NODE_END)
            add_reachable(pattern, pattern->previous[count], empty, true);
    return pattern->matched;
}
