/* The reader of messages' fields, against jansson. */
#include "unit.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/fields.h"
#include "util/alloc.h"
#include "util/buffer.h"

static void assert_same_value(const struct fields *fields, const struct field *field, json_t *value)
{
    size_t texts = 0;
    for (size_t i = 0; i < json_array_size(value); i++)
        texts += json_is_string(json_array_get(value, i));
    if (json_is_integer(value)) {
        assert_int_equal(field->type, FIELD_INTEGER);
        assert_int_equal(field->integer, json_integer_value(value));
    } else if (json_is_string(value)) {
        assert_int_equal(field->type, FIELD_TEXT);
        assert_string_equal(field->text, json_string_value(value));
    } else if (json_is_array(value) && texts == json_array_size(value)) {
        assert_int_equal(field->type, FIELD_TEXTS);
        assert_int_equal(field->count, texts);
        for (size_t i = 0; i < texts; i++)
            assert_string_equal(fields->texts[field->first + i],
                                json_string_value(json_array_get(value, i)));
        assert_null(fields->texts[field->first + texts]);
    } else {
        assert_int_equal(field->type, FIELD_OTHER);
    }
}

/* Returns whether the line is a JSON object. */
static bool compare(const char *line)
{
    struct fields fields;
    struct error err;
    json_error_t why;
    json_t *json = json_loads(line, 0, &why), *value;
    const bool is_object = json_is_object(json);
    const bool is_read = fields_parse(&fields, line, &err) == 0;
    const char *key;
    if (is_read != is_object && (json || json_error_code(&why) != json_error_numeric_overflow))
        fail_msg("jansson differs on %s", line);
    json_object_foreach (json, key, value)
        assert_same_value(&fields, fields_get(&fields, key), value);
    fields_clear(&fields);
    json_decref(json);
    return is_object;
}

static void damaged_lines_are_read_as_jansson_reads_them(void **state)
{
    (void)state;
    static const char whole[] =
        "{\"t\":\"a\\n\\u00e9\\u20ac\\ud83d\\ude00\\\"\\/\", \"n\" : -120,\"l\":[\"x\",\"\"],"
        "\"e\":[],\"m\":[\"y\",1,[\"z\"]],\"o\":{\"n\":true,\"p\":null},\"r\":1.5e+3,\"n\":70} ";
    static const char bytes[] = "{}[]\",:\\ u0d8-+.e1tn";
    unsigned seed = 1;
    int accepted = 0;
    assert_true(compare(whole));
    for (int round = 0; round < 20000; round++) {
        char *line = alloc_string(whole);
        for (int changes = 1 + round % 3; changes > 0 && *line; changes--) {
            char *at = line + (size_t)rand_r(&seed) % strlen(line);
            const int dice = rand_r(&seed) % 20;
            if (dice < 8)
                memmove(at, at + 1, strlen(at));
            else
                *at = (char)(dice == 8 ? '\0' : bytes[rand_r(&seed) % (int)strlen(bytes)]);
        }
        accepted += compare(line);
        free(line);
    }
    assert_in_range(accepted, 1000, 19000);
}

static void long_lists_and_many_fields_are_whole(void **state)
{
    (void)state;
    struct buffer line = { 0 };
    buffer_printf(&line, "{\"t\":0");
    for (int i = 0; i < 100; i++)
        buffer_printf(&line, ",\"k%d\":[\"%d\",\"x\"]", i, i);
    buffer_printf(&line, "}");
    assert_true(compare(line.data));
    buffer_clear(&line);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damaged_lines_are_read_as_jansson_reads_them),
        cmocka_unit_test(long_lists_and_many_fields_are_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
