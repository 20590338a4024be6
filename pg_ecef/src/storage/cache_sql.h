/* Ties the column cache to the catalog. */
#pragma once

/* Frees a table's columns when it is dropped or truncated. Their stamps would never match again. */
void ecef_cache_watch_tables(void);
