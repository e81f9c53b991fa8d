/* Each org's clients call the shims as a service account of the same name, which may use that org
 * and no other. */
#pragma once

void account_create(const char *org);

/* Once api_writes_done(). */
const char *account_token(const char *org);
