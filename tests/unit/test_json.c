/* Any bytes become a valid JSON string that a terminal does not act on. */
#include "shim/base/json.h"
#include "tests/unit/unit.h"

static const struct {
    const char *bytes, *json;
} STRINGS[] = {
    {"", ""},
    {"100%s /a b", "100%s /a b"},
    {"\"\\", "\\\"\\\\"},
    {"\n\t\x1b[2J\x7f", "\\u000a\\u0009\\u001b[2J\\u007f"},
    {"é漢😀", "é漢😀"},
    {"\xc2\x9b", "\\u009b"},
    {"\xe2\x80\xa8\xe2\x80\x8f", "\\u2028\\u200f"},
    {"\xffz", "\\ufffdz"},
    {"\xe6\xbc", "\\ufffd\\ufffd"},                       /* cut short */
    {"\xc3\"", "\\ufffd\\\""},                            /* must not swallow the quote */
    {"\xe0\x80\xa2", "\\ufffd\\ufffd\\ufffd"},            /* an overlong quote */
    {"\xed\xa0\x80", "\\ufffd\\ufffd\\ufffd"},            /* a surrogate */
    {"\xf4\x90\x80\x80", "\\ufffd\\ufffd\\ufffd\\ufffd"}, /* past U+10FFFF */
};

static void test_strings(void) {
    for (size_t i = 0; i < COUNT(STRINGS); i++) {
        Text json = {0};
        bool exact = json_string(&json, "k", STRINGS[i].bytes);
        CHECK_TEXT(text_string(&json), phrase("\"k\":\"%s\"", STRINGS[i].json).text);
        CHECK_FOR(STRINGS[i].json, exact == !strstr(STRINGS[i].json, "\\ufffd"));
        text_release(&json);
    }
}

static void test_commas(void) {
    Text json = {0};
    text_add(&json, "{");
    json_string(&json, "a", "{");
    json_key(&json, "b");
    text_add(&json, "[");
    for (int i = 0; i < 2; i++) {
        json_separate(&json);
        text_add(&json, "{}");
    }
    CHECK_TEXT(text_string(&json), "{\"a\":\"{\",\"b\":[{},{}");
    text_release(&json);
}

static void test_long_string(void) {
    static char string[100001];
    memset(string, '\1', sizeof string - 1);
    Text json = {0};
    CHECK(json_string(&json, "k", string));
    CHECK(strlen(text_string(&json)) == strlen("\"k\":\"\"") + strlen(string) * strlen("\\u0001"));
    text_release(&json);
}

int main(void) {
    test_strings();
    test_commas();
    test_long_string();
    return 0;
}
