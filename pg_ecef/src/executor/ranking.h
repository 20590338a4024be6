/*
 * Spares PostgreSQL's sort the rows that cannot be among the first few of their group. Ties and deferred rows
 * all pass, so what lies above still decides.
 */
#pragma once

#include "executor/groups.h"

typedef struct EcefRanking EcefRanking;

/* NULL if the bound query gives no limit that is worth it. */
EcefRanking *ecef_ranking_create(const EcefQuery *query, const EcefCode *code);

/* Keeps those of the lanes that still have a chance, as the next rows of the block. Returns their number. */
int ecef_ranking_sift(EcefRanking *ranking, EcefMachine *machine, uint32 *lanes, int count);

/* The next row of the block has no rank. */
void ecef_ranking_pass(EcefRanking *ranking);

/* Whether a row of the block has a chance, now that later ones have been seen. */
bool ecef_ranking_keeps(const EcefRanking *ranking, uint32 row);

/* Starts the next block. */
void ecef_ranking_clear(EcefRanking *ranking);

/* Starts again as if it had seen no rows. Those of the block then all pass. */
void ecef_ranking_forget(EcefRanking *ranking);
