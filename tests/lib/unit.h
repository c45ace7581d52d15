/* A unit test program defines unit_tests(); unit.c supplies main. */
#pragma once

#include <check.h>

#include "util/json.h"

void unit_tests(TCase *tests);

/* Parses JSON written with single quotes, which C strings hold more readably. */
cJSON *unit_json(const char *text);
