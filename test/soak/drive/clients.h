/* The tenants' clients, each of which runs one task after another. */
#pragma once

#include <stdint.h>

void clients_start(void);

/* Each ends once its present task has. */
void clients_stop(void);

/* Opens each tenant's last sessions, all at once, and then releases them. This gives every floor
 * more workers than it may keep. */
void clients_start_last(void);

int clients_active(void);
int64_t clients_sessions(void);
