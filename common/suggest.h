/* Finds the name that a mistyped one most likely meant. */
#pragma once

/* Start with {.typed = name}, offer every candidate, then read `best`: NULL when none is close. */
typedef struct {
    const char *typed;
    const char *best;
    int distance;
} Suggestion;

void common_suggest_offer(Suggestion *suggestion, const char *candidate);
