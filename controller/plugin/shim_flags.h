/* The flags of the subcommands that call the shim. */
#pragma once

#include "base/clock.h"
#include "plugin/plugin.h"

extern const Flag SHIM_FLAGS[];

/* The strings are NULL if they do not apply. The owner frees those that are not const. */
typedef struct ShimFlags {
    char *server; /* without a final slash; NULL asks for a port-forward */
    bool tls;
    const char *ca_file;
    char *server_name;
    char *account_namespace, *account;
} ShimFlags;

/* These end the process if a flag was given wrongly. */
ShimFlags shim_flags_parse(const Scope *scope, const Command *command);
Millis shim_flags_parse_timeout(const Command *command, const char *text);

void shim_flags_clear(ShimFlags *flags);
