/* What will become of each worker. */
#pragma once

#include "plugin/survey.h"
#include "plugin/terminal.h"

/* Fills in each sighting's end. */
void fates_foresee(Survey *survey);

/* A few words for a table, and whole sentences. */
Phrase fate_brief(const Sighting *sighting, Millis now);
Phrase fate_story(const Sighting *sighting, Millis now);
Style fate_style(const Sighting *sighting, Millis now);

/* The worker in a document. */
Json *fate_encode(const Sighting *sighting, Millis now);

/* "2 cpu, 4Gi". */
Phrase profile_phrase(Profile profile);
