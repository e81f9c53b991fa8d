/* Holds each worker's own log against its pod and its clients. */
#pragma once

/* After the replay. */
void logs_check(void);
