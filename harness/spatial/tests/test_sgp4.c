/* SGP4 against the test vectors of Vallado, Crawford, Hujsak and Kelso, which Debian's python3-sgp4 carries.
 */
#include "common/tests/unit.h"
#include "harness/core/files.h"
#include "harness/spatial/ephemeris/catalogue.h"
#include "harness/spatial/ephemeris/tle.h"
#include "harness/spatial/sgp4/sgp4.h"

#include <stdlib.h>
#include <string.h>

#define VECTORS "/usr/lib/python3/dist-packages/sgp4/"
/* Its mean motion is that of no satellite, and its one vector is what the case before it left behind. */
#define NO_ORBIT "33334"

/* The cases that were made by hand have the checksums of their originals. */
static bool read_case(char *first, char *second, ElementSet *set)
{
    for (char **line = (char *[]){first, second, NULL}; *line; line++) {
        int sum = 0;

        for (int i = 0; i < 68; i++)
            sum += (*line)[i] >= '0' && (*line)[i] <= '9' ? (*line)[i] - '0' : (*line)[i] == '-';
        (*line)[68] = (char)('0' + sum % 10);
    }

    OWNED char *text = assay_format("%s\n%s\n", first, second);
    Readings readings = {0};
    Error error;
    bool ok = assay_tle_read(&(char *){text}, &readings, &error);

    *set = ok ? *readings.sets : (ElementSet){0};
    assay_readings_free(&readings);
    return ok;
}

static char *next_of_case(char **cases)
{
    char *line = strsep(cases, "\n");

    return line && *line == '#' ? next_of_case(cases) : line;
}

static double miss_of(Sgp4 *orbit, char *vector)
{
    double teme[3], miss = 0;

    assert_null(assay_sgp4_position(orbit, strtod(vector, &vector), teme));
    for (int axis = 0; axis < 3; axis++)
        miss = hypot(miss, teme[axis] - 1000 * strtod(vector, &vector));
    return miss;
}

TEST(every_published_vector_is_met_within_a_centimetre)
{
    Error error;
    OWNED char *all_cases = assay_file_read(VECTORS "SGP4-VER.TLE", &error);
    OWNED char *all_vectors = assay_file_read(VECTORS "tcppver.out", &error);
    char *cases = all_cases, *vectors = all_vectors;
    Sgp4 orbit;
    bool has_orbit = false;
    int compared = 0;
    double worst = 0;

    assert_true(cases && vectors);
    for (char *line; (line = strsep(&vectors, "\n")) && *line;) {
        if (strstr(line, "xx")) {
            char *first = next_of_case(&cases), *second = next_of_case(&cases);
            ElementSet set;

            has_orbit = read_case(first, second, &set);
            assert_true(has_orbit == !strstr(line, NO_ORBIT));
            if (has_orbit)
                assay_catalogue_start_orbit(&set, &orbit);
        } else if (has_orbit) {
            worst = fmax(worst, miss_of(&orbit, line));
            compared++;
        }
    }
    print_message("%d vectors, the worst %.3g m off\n", compared, worst);
    assert_true(compared > 600 && worst < 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_published_vector_is_met_within_a_centimetre)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
