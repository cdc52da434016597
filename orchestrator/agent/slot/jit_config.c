#include "orchestrator/agent/slot/jit_config.h"

#include "base/data/document.h"
#include "base/data/json.h"
#include "orchestrator/github/base64.h"

static struct value *decode_map(struct arena *arena, const char *text)
{
    size_t length;
    struct error error;
    const char *bytes = base64_decode(arena, text, &length);
    const struct value *map = document_parse(arena, bytes, length, "runner.json", &error);
    return map && map->type == VALUE_MAP ? value_copy(arena, map) : NULL;
}

static const char *encode_map(struct arena *arena, const struct value *map)
{
    const char *json = json_text(arena, map);
    return base64_encode(arena, json, strlen(json));
}

const char *jit_config_without_updates(struct arena *arena, const char *configuration)
{
    struct value *files = decode_map(arena, configuration);
    struct value *settings = decode_map(arena, value_get_text(files, ".runner", ""));
    if (!files || !settings)
        return configuration;
    value_put(arena, settings, "DisableUpdate", value_boolean(true));
    value_put_text(arena, files, ".runner", encode_map(arena, settings));
    return encode_map(arena, files);
}
