#include "device/metal/api.h"

#include "base/library.h"

#define FRAMEWORK(name) "/System/Library/Frameworks/" name ".framework/" name

struct metal_api metal;

/* The Objective-C runtime is found through Metal, which links to it. */
static const struct symbol symbols[] = {
    {"MTLCreateSystemDefaultDevice", offsetof(struct metal_api, default_device)},
    {"objc_getClass", offsetof(struct metal_api, find_class)},
    {"sel_registerName", offsetof(struct metal_api, selector)},
    {"objc_msgSend", offsetof(struct metal_api, send)},
};

bool metal_start(struct error *error)
{
    /* Without this one, a program that has no window gets no device. */
    library_open((const char *const[]){FRAMEWORK("CoreGraphics"), NULL}, error);
    void *library = library_open((const char *const[]){FRAMEWORK("Metal"), NULL}, error);
    if (!library)
        return device_error(error, CAUSE_ABSENT, "no Metal: its framework cannot be loaded");
    if (!library_bind(library, symbols, COUNT_OF(symbols), &metal, error))
        return false;
    metal.device = metal.default_device();
    return metal.device || device_error(error, CAUSE_ABSENT, "there is no default Metal device");
}

void *metal_get(void *object, const char *method)
{
    return METAL_METHOD(void *)(object, metal.selector(method));
}

void *metal_string(const char *text)
{
    return METAL_METHOD(void *, const char *)(metal.find_class("NSString"),
                                              metal.selector("stringWithUTF8String:"), text);
}

const char *metal_get_text(void *object, const char *method)
{
    const char *text = metal_get(metal_get(object, method), "UTF8String");
    return text ? text : "";
}
