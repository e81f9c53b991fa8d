/* Lets workers from 0.1.0 stay current. That release hashed a template's nulls and empty values
 * too, so its version can differ from today's for the same pod. An org that has such a version goes
 * on using it, for new workers too, until its template really changes. The leader keeps the alias
 * in the org's status, where the shims read it. */
#pragma once

#include "model/meta.h"

typedef struct Org Org;

/* Both are empty if there is no alias. */
typedef struct VersionAlias {
    Version hash;    /* of the pruned template */
    Version version; /* that stands for it */
} VersionAlias;

VersionAlias version_alias_decode(Json *json);
Json *version_alias_encode(const VersionAlias *alias); /* NULL if there is none */

/* The org's version: template_version(), or its alias. Gives the org an alias if it needs one. */
Version version_alias_resolve(Org *org, const char *salt);
