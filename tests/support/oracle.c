#include "support/oracle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

FILE *test_open_data(const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", GSEL_TEST_DATA, name);
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    return file;
}

/* JSON is YAML. */
void test_json_load(test_json *json, const char *name)
{
    FILE *file = test_open_data(name);
    yaml_parser_t parser;
    assert_true(yaml_parser_initialize(&parser));
    yaml_parser_set_input_file(&parser, file);
    assert_true(yaml_parser_load(&parser, json));
    yaml_parser_delete(&parser);
    fclose(file);
}

void test_json_free(test_json *json)
{
    yaml_document_delete(json);
}

static yaml_node_t *child(test_json *json, const yaml_node_t *node, const char *key)
{
    if (node->type == YAML_SEQUENCE_NODE) {
        yaml_node_item_t *item = node->data.sequence.items.start + strtol(key, NULL, 10);
        return item < node->data.sequence.items.top ? yaml_document_get_node(json, *item) : NULL;
    }
    assert_int_equal(node->type, YAML_MAPPING_NODE);
    for (yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++)
        if (strcmp((char *)yaml_document_get_node(json, pair->key)->data.scalar.value, key) == 0)
            return yaml_document_get_node(json, pair->value);
    return NULL;
}

double test_json_number(test_json *json, const char *format, ...)
{
    char path[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);

    yaml_node_t *node = yaml_document_get_root_node(json);
    for (char *rest = path, *key; (key = strsep(&rest, "/"));) {
        node = child(json, node, key);
        if (!node)
            fail_msg("the JSON has no '%s'", key);
    }
    assert_int_equal(node->type, YAML_SCALAR_NODE);
    return strtod((char *)node->data.scalar.value, NULL);
}

gsel_data test_ising_tiny(void)
{
    enum { P = 4, Q = 3, ROWS = 270 };
    char groups[ROWS], values[ROWS][P];
    size_t sizes[Q] = {0};
    FILE *file = test_open_data("ising_tiny.csv");
    assert_int_equal(fscanf(file, "%*s"), 0);
    for (int row = 0; row < ROWS; row++) {
        char *z = values[row];
        assert_int_equal(fscanf(file, " g%c,%c,%c,%c,%c", &groups[row], z, z + 1, z + 2, z + 3), 5);
        assert_true(row == 0 || groups[row] >= groups[row - 1]);
        sizes[groups[row] - '0']++;
    }
    fclose(file);

    gsel_data data;
    assert_ok(gsel_data_init(&data, (gsel_shape){GSEL_BINARY, .p = P, .q = Q}, sizes, &err));
    assert_ok(gsel_data_name_rest(&data, &err));
    for (int cell = 0; cell < P * ROWS; cell++)
        data.binary[cell] = values[cell % ROWS][cell / ROWS] == '1';
    return data;
}

void test_ising_oracle(const char *method, const char *words, double tolerance)
{
    test_json json;
    test_json_load(&json, "ising_tiny.json");
    gsel_data data = test_ising_tiny();
    gsel_estimate fit = test_fit(method, words, &data, 1);
    const double *edge = fit.fields[GSEL_EDGE_PROBABILITY];
    const double *link = fit.fields[GSEL_LINK_PROBABILITY];
    bool linked = method[strlen(method) - 1] == 'l';
    assert_int_equal(link != NULL, linked);
    for (int x = 0; x < data.shape.q; x++) {
        for (int a = 1; a <= data.shape.p; a++)
            for (int b = a + 1; b <= data.shape.p; b++)
                assert_near(*edge++,
                            test_json_number(&json, "%s/edges/g%d,v%d,v%d", method, x, a, b),
                            tolerance);
        for (int h = x + 1; linked && h < data.shape.q; h++)
            assert_near(*link++, test_json_number(&json, "%s/links/g%d,g%d", method, x, h),
                        tolerance);
    }
    gsel_estimate_free(&fit);
    gsel_data_free(&data);
    test_json_free(&json);
}
