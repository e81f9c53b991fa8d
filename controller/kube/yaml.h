/* YAML, as Kubernetes' tools read it. */
#pragma once

#include "base/json.h"

/* The first document, which must be a mapping or empty, as a JSON object. Aliases and merge keys
 * are expanded. */
Json *yaml_to_json(const char *text, size_t size, Error *error);
