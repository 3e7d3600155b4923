/* Exact answers kept as JSON in tests/data. Any problem with a file fails the test. */
#ifndef GSEL_TESTS_ORACLE_H
#define GSEL_TESTS_ORACLE_H

#include <yaml.h>

#include "support/check.h"

typedef yaml_document_t test_json;

/* `name` is a file in tests/data. */
FILE *test_open_data(const char *name);
void test_json_load(test_json *json, const char *name);
void test_json_free(test_json *json);

/* The number at a path of keys and list positions, such as "ba/edges/g0,v1,v2" or "means/0/2". */
double test_json_number(test_json *json, const char *format, ...) GSEL_PRINTF(2);

/* The four variables in three groups of ising_tiny.csv. */
gsel_data test_ising_tiny(void);

/* Fits those data and compares every edge, and any links, with ising_tiny.json. */
void test_ising_oracle(const char *method, const char *words, double tolerance);

#endif
