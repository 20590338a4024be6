/* Maximum matching of nearby points. In each cluster: a greedy sweep along one axis, then augmenting paths
 * for the rest. */
#include "harness/compare/matching.h"

#include "harness/compare/value.h"

#include <math.h>
#include <stdlib.h>

#define NONE SIZE_MAX
#define FEW_POINTS 8

/* Copies of one left point that are paired with one right point. */
typedef struct {
    size_t left, right;
    int64_t copies;
    size_t next; /* the right point's next link */
} Link;

/* What a search for an augmenting path knows about a point. */
typedef struct {
    size_t round;
    size_t from; /* for a right point, the left one that reached it; for a left point, the link */
    size_t skip; /* for a right point, a later one before which all have been visited too */
} Visit;

typedef struct {
    Point *left, *right;
    size_t left_count, right_count, axis, round;
    const Closeness *closeness;
    Link *links;
    size_t link_count, link_capacity;
    size_t *first_link, *queue;
    Visit *left_visits, *right_visits;
} Matching;

static int along_axis(const void *left, const void *right, void *axis)
{
    double a = ((const Point *)left)->coordinates[*(size_t *)axis].value;
    double b = ((const Point *)right)->coordinates[*(size_t *)axis].value;
    return (a > b) - (a < b);
}

/* How far along an axis a close point can be. */
static double reach(const Closeness *closeness, size_t axis, double value)
{
    return 1.001 * closeness->rules[axis].tolerance * fmax(fabs(value), closeness->rules[axis].scale) /
           (1 - closeness->rules[axis].tolerance);
}

/* The axis on which the points form the most separate clusters, so that each has the fewest candidates. */
static size_t choose_axis(Point *points, size_t count, const Closeness *closeness)
{
    size_t best = 0, most = 0;
    for (size_t axis = 0; axis < closeness->dimensions && count > FEW_POINTS && most < count / 2; axis++) {
        qsort_r(points, count, sizeof *points, along_axis, &axis);
        size_t clusters = 1;
        for (size_t i = 1, start = 0; i < count; i++) {
            double value = points[i].coordinates[axis].value;
            if (value - points[start].coordinates[axis].value > reach(closeness, axis, value)) {
                clusters++;
                start = i;
            }
        }
        if (clusters > most) {
            most = clusters;
            best = axis;
        }
    }
    return best;
}

static bool are_close(const Matching *matching, size_t left, size_t right)
{
    const Closeness *closeness = matching->closeness;
    const Coordinate *a = matching->left[left].coordinates, *b = matching->right[right].coordinates;
    for (size_t d = 0; d < closeness->dimensions; d++) {
        if (!a[d].floating && !b[d].floating
                ? a[d].exact != b[d].exact
                : assay_relative_error(a[d].value, b[d].value, closeness->rules[d].scale) >
                      closeness->rules[d].tolerance)
            return false;
    }
    return true;
}

/* The number of right points below `value` on the axis, or at most `value` if `inclusive`. */
static size_t count_below(const Matching *matching, double value, bool inclusive)
{
    size_t low = 0, high = matching->right_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        double there = matching->right[middle].coordinates[matching->axis].value;
        if (there < value || (inclusive && there == value))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The right points from *begin to the result are the only ones that can be close to a left point. */
static size_t candidates(const Matching *matching, size_t left, size_t *begin)
{
    double value = matching->left[left].coordinates[matching->axis].value;
    double distance = reach(matching->closeness, matching->axis, value);
    *begin = count_below(matching, value - distance, false);
    return count_below(matching, value + distance, true);
}

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static void link_points(Matching *matching, size_t left, size_t right, int64_t copies)
{
    matching->links =
        assay_grow(matching->links, &matching->link_capacity, matching->link_count + 1, sizeof(Link));
    matching->links[matching->link_count] = (Link){left, right, copies, matching->first_link[right]};
    matching->first_link[right] = matching->link_count++;
}

/* Pairs nearly everything, in close to linear time. */
static void sweep(Matching *matching)
{
    size_t first_free = 0;
    for (size_t left = 0; left < matching->left_count; left++) {
        size_t begin, end = candidates(matching, left, &begin);
        while (first_free < end && (first_free < begin || *matching->right[first_free].unpaired == 0))
            first_free++;
        int64_t *wanted = matching->left[left].unpaired;
        for (size_t right = first_free; right<end && * wanted> 0; right++) {
            int64_t copies = least(*wanted, *matching->right[right].unpaired);
            if (copies == 0 || !are_close(matching, left, right))
                continue;
            link_points(matching, left, right, copies);
            *wanted -= copies;
            *matching->right[right].unpaired -= copies;
        }
    }
}

/* Shifts partners along the path that a search found from `start` to the free point `end`. */
static void augment(Matching *matching, size_t start, size_t end)
{
    int64_t copies = least(*matching->left[start].unpaired, *matching->right[end].unpaired);
    for (size_t left = matching->right_visits[end].from; left != start;) {
        const Link *link = &matching->links[matching->left_visits[left].from];
        copies = least(copies, link->copies);
        left = matching->right_visits[link->right].from;
    }
    for (size_t right = end;;) {
        size_t left = matching->right_visits[right].from;
        link_points(matching, left, right, copies);
        if (left == start)
            break;
        Link *undone = &matching->links[matching->left_visits[left].from];
        undone->copies -= copies;
        right = undone->right;
    }
    *matching->left[start].unpaired -= copies;
    *matching->right[end].unpaired -= copies;
}

/* The first right point from `start` on that this round has not visited. It shortens the way for the next
 * call. */
static size_t next_unvisited(const Matching *matching, size_t start)
{
    Visit *visits = matching->right_visits;
    size_t found = start;
    while (found < matching->right_count && visits[found].round == matching->round)
        found = visits[found].skip;
    for (size_t at = start, next; at < found; at = next) {
        next = visits[at].skip;
        visits[at].skip = found;
    }
    return found;
}

static bool visit(const Matching *matching, Visit *point, size_t from)
{
    if (point->round == matching->round)
        return false;
    *point = (Visit){.round = matching->round, .from = from};
    return true;
}

/* Breadth first. A failed search leaves its marks, since nothing that it reached can lead to a free point. */
static bool find_path(Matching *matching, size_t start)
{
    size_t queued = 0;
    if (visit(matching, &matching->left_visits[start], NONE))
        matching->queue[queued++] = start;
    for (size_t next = 0; next < queued; next++) {
        size_t left = matching->queue[next], right, end = candidates(matching, left, &right);
        for (; (right = next_unvisited(matching, right)) < end; right++) {
            if (!are_close(matching, left, right))
                continue;
            matching->right_visits[right] = (Visit){matching->round, left, right + 1};
            if (*matching->right[right].unpaired > 0) {
                augment(matching, start, right);
                matching->round++;
                return true;
            }
            for (size_t at = matching->first_link[right]; at != NONE; at = matching->links[at].next) {
                const Link *link = &matching->links[at];
                if (link->copies > 0 && visit(matching, &matching->left_visits[link->left], at))
                    matching->queue[queued++] = link->left;
            }
        }
    }
    return false;
}

static void match_cluster(Point *left, size_t left_count, Point *right, size_t right_count,
                          const Closeness *closeness)
{
    OWNED size_t *first_link = assay_alloc(right_count, sizeof *first_link);
    OWNED size_t *queue = assay_alloc(left_count, sizeof *queue);
    OWNED Visit *visits = assay_alloc(left_count + right_count, sizeof *visits);
    for (size_t i = 0; i < right_count; i++)
        first_link[i] = NONE;
    Matching matching = {
        .left = left,
        .right = right,
        .left_count = left_count,
        .right_count = right_count,
        .axis = choose_axis(right, right_count, closeness),
        .round = 1,
        .closeness = closeness,
        .first_link = first_link,
        .queue = queue,
        .left_visits = visits,
        .right_visits = visits + left_count,
    };
    qsort_r(left, left_count, sizeof *left, along_axis, &matching.axis);
    qsort_r(right, right_count, sizeof *right, along_axis, &matching.axis);
    sweep(&matching);
    for (size_t start = 0; start < left_count; start++)
        while (*left[start].unpaired > 0 && find_path(&matching, start))
            continue;
    free(matching.links);
}

typedef struct {
    Point *points;
    size_t count;
} Side;

/* Takes from two sorted sides their points up to the first gap that no close pair can span. */
static void take_cluster(Side rest[2], size_t axis, const Closeness *closeness, Side cluster[2])
{
    cluster[0] = (Side){rest[0].points, 0};
    cluster[1] = (Side){rest[1].points, 0};
    for (double last = NAN; rest[0].count + rest[1].count > 0;) {
        int side = !rest[0].count || (rest[1].count && along_axis(rest[1].points, rest[0].points, &axis) < 0);
        double value = rest[side].points->coordinates[axis].value;
        if (value - last > reach(closeness, axis, fmax(fabs(value), fabs(last))))
            return;
        last = value;
        cluster[side].count++;
        rest[side] = (Side){rest[side].points + 1, rest[side].count - 1};
    }
}

/* Each axis in turn splits the points, since on any one of them a great many may be equal. */
static void match_from_axis(const Side sides[2], size_t axis, const Closeness *closeness)
{
    if (sides[0].count == 0 || sides[1].count == 0)
        return;
    for (; axis < closeness->dimensions && sides[0].count + sides[1].count > FEW_POINTS; axis++) {
        Side rest[] = {sides[0], sides[1]}, cluster[2];
        for (size_t side = 0; side < 2; side++)
            qsort_r(rest[side].points, rest[side].count, sizeof(Point), along_axis, &axis);
        take_cluster(rest, axis, closeness, cluster);
        if (rest[0].count + rest[1].count == 0)
            continue;
        for (; cluster[0].count + cluster[1].count > 0; take_cluster(rest, axis, closeness, cluster))
            match_from_axis(cluster, axis + 1, closeness);
        return;
    }
    match_cluster(sides[0].points, sides[0].count, sides[1].points, sides[1].count, closeness);
}

void assay_match_points(Point *left, size_t left_count, Point *right, size_t right_count,
                        const Closeness *closeness)
{
    match_from_axis((Side[]){{left, left_count}, {right, right_count}}, 0, closeness);
}
