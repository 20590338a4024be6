/* Finds the name that a mistyped one most likely meant. */
#include "common/suggest.h"

#include <ctype.h>
#include <string.h>

#define MAX_NAME 64

static int least(int a, int b)
{
    return a < b ? a : b;
}

static int same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, substitutions and swaps of neighbours each cost one; case is free. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    int cost[MAX_NAME + 1][MAX_NAME + 1] = {{0}};
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

void common_suggest_offer(Suggestion *suggestion, const char *candidate)
{
    size_t typed_length = strlen(suggestion->typed), length = strlen(candidate);
    if (typed_length > MAX_NAME || length > MAX_NAME)
        return;
    int distance = edit_distance(suggestion->typed, (int)typed_length, candidate, (int)length);
    if (distance > 1 + (int)typed_length / 4 || (suggestion->best && distance >= suggestion->distance))
        return;
    suggestion->best = candidate;
    suggestion->distance = distance;
}
