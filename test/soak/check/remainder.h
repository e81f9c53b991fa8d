/* Promise 6: at rest, exactly the floors' workers and the pools' placeholders remain. */
#pragma once

/* After the replay. */
void remainder_check(void);
