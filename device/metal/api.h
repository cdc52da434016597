/* Metal from plain C: every method is objc_msgSend, cast to that method's exact type. */
#pragma once

#include "device/backend.h"

struct metal_size {
    unsigned long width, height, depth;
};

extern struct metal_api {
    void *(*default_device)(void);
    void *(*find_class)(const char *name);
    void *(*selector)(const char *name);
    void (*send)(void);
    void *device;
} metal;

/* METAL_METHOD(result, parameter types...)(object, metal.selector("name:"), arguments...) */
#define METAL_METHOD(result, ...) ((result(*)(void *, void *, ##__VA_ARGS__))metal.send)

/* Loads the framework and finds the default device. Having none is CAUSE_ABSENT. */
bool metal_start(struct error *error);

/* Calls a method that takes nothing, and gives an object, a pointer or nothing. */
void *metal_get(void *object, const char *method);

void *metal_string(const char *text);

/* The text of the string that a method gives; "" for none. */
const char *metal_get_text(void *object, const char *method);
