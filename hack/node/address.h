#pragma once

#include "base/error.h"

typedef struct Address {
    char text[16];
} Address;

/* Takes a 127.x.0.0/16 that no other node on this machine has, until this process ends. */
bool address_reserve_range(Error *error);

/* The range's next address. It starts over after 62,500 of them. */
Address address_next(void);
