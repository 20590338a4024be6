/* The most distances that this machine's cores could compute, if they did nothing else. */
#pragma once

/* Pairs a second, at five additions and three multiplications each, unfused as in PostGIS. It is measured
 * once. */
double assay_arithmetic_limit(void);
