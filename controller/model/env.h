/* A container's environment variables, and the references $(NAME) among them. */
#pragma once

#include "base/json.h"

/* Whether any string in `json` refers to the variable. */
bool env_is_referenced(Json *json, const char *name);

/* Sets a variable, which replaces its namesakes or is appended. One that refers to its own name
 * extends them instead, so they stay and it follows them. */
void env_set(Json *container, Json *variable);

/* Kubernetes expands only references to earlier variables. This moves a variable forward if an
 * earlier one refers to it, and changes nothing otherwise. Variables that refer to each other in a
 * circle stay where they are. */
void env_order(Json *container);
