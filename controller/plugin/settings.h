/* The settings that bear on an org, in sentences. */
#pragma once

#include "model/org.h"

/* An array of {name, message}. Policies that are off are left out. */
Json *settings_describe(const Org *org, Millis now);
