/* The generated positions: how many, where and when, and whether they move as satellites do. */
#include "common/tests/unit.h"
#include "harness/spatial/data/fleet.h"

#include <math.h>
#include <xxhash.h>

#define DAY_MS 86400000LL
#define EQUATOR_RADIUS 6378137.0
#define POLAR_RADIUS 6356752.3

typedef struct {
    int64_t rows[ORBIT_CLASSES];
    int32_t first_id[ORBIT_CLASSES], last_id[ORBIT_CLASSES];
    double lowest[ORBIT_CLASSES], highest[ORBIT_CLASSES];
    int64_t last_micros, longest_step;
    uint64_t digest;
} Census;

static double length(const double v[3])
{
    return sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
}

static bool count(const Position *position, void *context)
{
    Census *census = context;
    OrbitClass class = position->class;
    double radius = length(position->ecef);
    if (census->rows[class]++ == 0) {
        census->first_id[class] = position->object_id;
        census->lowest[class] = radius;
    }
    if (position->object_id > census->last_id[class])
        census->last_id[class] = position->object_id;
    census->lowest[class] = fmin(census->lowest[class], radius);
    census->highest[class] = fmax(census->highest[class], radius);

    assert_true(position->unix_micros >= census->last_micros);
    if (position->unix_micros - census->last_micros > census->longest_step)
        census->longest_step = position->unix_micros - census->last_micros;
    census->last_micros = position->unix_micros;
    census->digest = XXH64(position->ecef, sizeof position->ecef, census->digest);
    return true;
}

static Census take_census(int64_t size, OrbitClass orbits, int64_t timespan_ms, uint64_t seed)
{
    Fleet fleet = assay_fleet_plan((FleetSpec){size, orbits, timespan_ms, seed, 0});
    Census census = {.last_micros = FLEET_START_UNIX_SECONDS * 1000000};
    assert_true(assay_fleet_walk(&fleet, count, &census));
    return census;
}

TEST(low_orbits_stay_between_200_and_2000_km)
{
    Census census = take_census(100000, ORBIT_LEO, DAY_MS, 1);
    assert_int_equal(census.rows[ORBIT_LEO], 100000);
    assert_int_equal(census.rows[ORBIT_MEO] + census.rows[ORBIT_GEO], 0);
    assert_true(census.lowest[ORBIT_LEO] >= EQUATOR_RADIUS + 200e3);
    assert_true(census.highest[ORBIT_LEO] <= POLAR_RADIUS + 2000e3);
}

TEST(the_mix_is_exact_and_classes_share_no_id)
{
    const int64_t sizes[] = {20, 1000, 12340, 100000};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        Census census = take_census(sizes[i], FLEET_MIXED, DAY_MS, 1);
        assert_int_equal(census.rows[ORBIT_LEO] * 100, sizes[i] * 60);
        assert_int_equal(census.rows[ORBIT_MEO] * 100, sizes[i] * 25);
        assert_int_equal(census.rows[ORBIT_GEO] * 100, sizes[i] * 15);
        assert_true(census.last_id[ORBIT_LEO] < census.first_id[ORBIT_MEO]);
        assert_true(census.last_id[ORBIT_MEO] < census.first_id[ORBIT_GEO]);
    }
}

TEST(a_prime_size_is_met_exactly)
{
    Census census = take_census(10007, FLEET_MIXED, DAY_MS, 1);
    assert_int_equal(census.rows[ORBIT_LEO] + census.rows[ORBIT_MEO] + census.rows[ORBIT_GEO], 10007);
}

TEST(samples_cover_the_timespan_minutes_apart)
{
    const int64_t timespans[] = {1000, 90 * 60000LL, DAY_MS, 30 * DAY_MS};
    for (size_t i = 0; i < sizeof timespans / sizeof *timespans; i++) {
        Census census = take_census(50000, FLEET_MIXED, timespans[i], 1);
        int64_t uncovered = FLEET_START_UNIX_SECONDS * 1000000 + timespans[i] * 1000 - census.last_micros;
        assert_in_range(census.longest_step, 1, FLEET_MAX_STEP_MICROS);
        assert_in_range(uncovered, 1, census.longest_step);
    }
}

TEST(the_seed_decides_the_positions)
{
    uint64_t first = take_census(2000, FLEET_MIXED, DAY_MS, 7).digest;
    assert_true(first == take_census(2000, FLEET_MIXED, DAY_MS, 7).digest);
    assert_true(first != take_census(2000, FLEET_MIXED, DAY_MS, 8).digest);
}

static bool stay_in_place(const Position *position, void *context)
{
    double *longitude = context;
    if (position->object_id != 1)
        return true;
    double now = atan2(position->ecef[1], position->ecef[0]);
    if (isnan(*longitude))
        *longitude = now;
    return fabs(remainder(now - *longitude, 2 * M_PI)) < 0.5 * M_PI / 180;
}

TEST(a_geostationary_object_keeps_its_longitude)
{
    Fleet fleet = assay_fleet_plan((FleetSpec){2000, ORBIT_GEO, DAY_MS, 1, 0});
    double longitude = NAN;
    assert_true(assay_fleet_walk(&fleet, stay_in_place, &longitude));
}

/* At 700 km and 98.19 degrees an orbit is sun-synchronous: its plane turns once a year. */
TEST(a_sun_synchronous_plane_follows_the_sun)
{
    Orbit orbit = {.semi_major_axis = EQUATOR_RADIUS + 700e3, .inclination = 98.19 * M_PI / 180};
    double p[3], q[3];
    assay_orbit_position(&orbit, 30 * 86400.0, 0, p);
    assay_orbit_position(&orbit, 30 * 86400.0 + 60, 0, q);
    double node = atan2(p[1] * q[2] - p[2] * q[1], p[0] * q[2] - p[2] * q[0]);
    assert_true(fabs(node * 180 / M_PI - 30 * 360 / 365.2422) < 0.1);
}

TEST(given_objects_are_all_there_at_every_whole_instant)
{
    Fleet fleet = assay_fleet_plan((FleetSpec){2700, FLEET_MIXED, DAY_MS, 1, 1000});
    Census census = {.last_micros = FLEET_START_UNIX_SECONDS * 1000000};

    assert_true(assay_fleet_walk(&fleet, count, &census));
    assert_int_equal(census.rows[ORBIT_LEO], 3 * 600);
    assert_int_equal(census.rows[ORBIT_MEO], 2 * 250 + 100);
    assert_int_equal(census.rows[ORBIT_GEO], 2 * 150);
    assert_int_equal(census.last_id[ORBIT_GEO], 1000);
    assert_int_equal(census.longest_step, DAY_MS * 1000 / 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(low_orbits_stay_between_200_and_2000_km),
        cmocka_unit_test(the_mix_is_exact_and_classes_share_no_id),
        cmocka_unit_test(a_prime_size_is_met_exactly),
        cmocka_unit_test(samples_cover_the_timespan_minutes_apart),
        cmocka_unit_test(the_seed_decides_the_positions),
        cmocka_unit_test(given_objects_are_all_there_at_every_whole_instant),
        cmocka_unit_test(a_geostationary_object_keeps_its_longitude),
        cmocka_unit_test(a_sun_synchronous_plane_follows_the_sun),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
