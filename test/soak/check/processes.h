/* Checks how the servers ended, and how much memory they held. */
#pragma once

void processes_check(void);
