/*
 * libgit2, libcurl and libzip are loaded when they are first called. With the 35 libraries that
 * they depend on, they would take ten times as long to load as the rest of gridci. They are not
 * linked, so a call without LAZY fails to link.
 */
#pragma once

#include "base/error.h"

/*
 * The function, with its declared type: `LAZY(curl_easy_escape)(NULL, text, 0)`. If its library is
 * not installed the program exits, as it would have in the dynamic loader.
 */
#define LAZY(function) ((__typeof__(&function))lazy_find(#function))
void *lazy_find(const char *function);

/* Loads them all, so that packaging/ci-build can tell whether a cached gridci works here. */
#define LAZY_CHECK_COMMAND "_libraries"
bool lazy_check_main(const char *const *arguments, struct error *error);
