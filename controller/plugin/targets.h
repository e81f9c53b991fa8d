/* The orgs that a command acts on. */
#pragma once

#include "plugin/plugin.h"

/* An array of {namespace, org}: those named, once each, or those that the selector picks. A
 * selector that picks none is an error. */
Json *targets_of(const Scope *scope, Error *error);
