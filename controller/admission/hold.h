/* Keeps a session alive for as long as its client keeps a stream open. */
#pragma once

#include "admission/caller.h"
#include "admission/session.h"

/* Takes over the caller's stream, and its principal if it has one. */
void hold_start(Admission *admission, Caller caller, Principal *principal, const Worker *worker,
                const SessionId *id);

/* Ends the worker's hold, if it has one and its session is over. */
void hold_note_worker(Admission *admission, const Worker *worker, bool gone);

/* Ends every hold, and leaves the sessions to their clients. */
void holds_hand_back(Admission *admission);
