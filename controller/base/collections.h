/* uthash's tables and lists, with running out of memory handled like everywhere else. */
#pragma once

#include "base/memory.h"

#define uthash_fatal(message) allocated(NULL)

#include <uthash.h>
#include <utlist.h>
