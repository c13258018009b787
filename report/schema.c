#include "report/schema.h"

#include "common/version.h"
#include "report/record.h"
#include "report/text.h"

typedef enum {
    TEXT,
    HEX,
    INTEGER,
    NUMBER,
    OBJECT,
    LIST,
    LINES,
    TRIPLE
} Kind;
typedef enum {
    OPTIONAL,
    REQUIRED
} Need;

typedef struct Member {
    const char *name;
    Kind kind;
    Need need;
    const struct Member *members; /* of an object, or of each object in a list */
} Member;

static const Member FRAME[] = {
    {"module", INTEGER, OPTIONAL, NULL},
    {"offset", TEXT, OPTIONAL, NULL},
    {"function", TEXT, OPTIONAL, NULL},
    {"file", TEXT, OPTIONAL, NULL},
    {"line", INTEGER, OPTIONAL, NULL},
    {"source", TEXT, OPTIONAL, NULL},
    {0},
};
static const Member ARGUMENT[] = {
    {"name", TEXT, REQUIRED, NULL}, {"value", TEXT, REQUIRED, NULL}, {0}};
static const Member CALL[] = {
    {"name", TEXT, REQUIRED, NULL},
    {"arguments", LIST, OPTIONAL, ARGUMENT},
    {"result", TEXT, OPTIONAL, NULL},
    {0},
};
static const Member KERNEL[] = {{"symbol", TEXT, REQUIRED, NULL}, {0}};
static const Member RELATED[] = {
    {"label", TEXT, REQUIRED, NULL}, {"stack", LIST, REQUIRED, FRAME}, {0}};
static const Member MODULE[] = {
    {"path", TEXT, REQUIRED, NULL},
    {"path_hex", HEX, OPTIONAL, NULL},
    {"build_id", HEX, OPTIONAL, NULL},
    {0},
};
static const Member LAUNCH[] = {
    {"grid", TRIPLE, REQUIRED, NULL}, {"block", TRIPLE, REQUIRED, NULL}, {0}};
static const Member EARLIER[] = {
    {"stack", LIST, REQUIRED, FRAME},
    {"action", TEXT, REQUIRED, NULL},
    {"thread", TRIPLE, OPTIONAL, NULL},
    {0},
};
static const Member DEVICE[] = {
    {"stack", LIST, REQUIRED, FRAME},       {"block", TRIPLE, OPTIONAL, NULL},
    {"warp", INTEGER, OPTIONAL, NULL},      {"warps", INTEGER, OPTIONAL, NULL},
    {"exception", TEXT, OPTIONAL, NULL},    {"action", TEXT, OPTIONAL, NULL},
    {"size", INTEGER, OPTIONAL, NULL},      {"address", TEXT, OPTIONAL, NULL},
    {"thread", TRIPLE, OPTIONAL, NULL},     {"thread_count", INTEGER, OPTIONAL, NULL},
    {"earlier", OBJECT, OPTIONAL, EARLIER}, {0},
};
static const Member GPU[] = {{"uuid", TEXT, OPTIONAL, NULL}, {"pci", TEXT, OPTIONAL, NULL}, {0}};
static const Member FINDING[] = {
    {"severity", TEXT, REQUIRED, NULL},   {"id", TEXT, REQUIRED, NULL},
    {"call", OBJECT, OPTIONAL, CALL},     {"kernel", OBJECT, OPTIONAL, KERNEL},
    {"reason", TEXT, OPTIONAL, NULL},     {"stack", LIST, REQUIRED, FRAME},
    {"related", LIST, OPTIONAL, RELATED}, {"hint", TEXT, OPTIONAL, NULL},
    {"modules", LIST, OPTIONAL, MODULE},  {"details", LINES, OPTIONAL, NULL},
    {"launch", OBJECT, OPTIONAL, LAUNCH}, {"device", OBJECT, OPTIONAL, DEVICE},
    {"gpu", OBJECT, OPTIONAL, GPU},       {0},
};
static const Member RECORD[] = {
    {"version", INTEGER, REQUIRED, NULL},
    {"type", TEXT, REQUIRED, NULL},
    {"pid", INTEGER, REQUIRED, NULL},
    {"host", TEXT, OPTIONAL, NULL},
    {"rank", INTEGER, OPTIONAL, NULL},
    {"time", NUMBER, OPTIONAL, NULL},
    {0},
};
static const Member KNOWN_RECORD[] = {
    {"message", TEXT, REQUIRED, NULL},      {"number", INTEGER, OPTIONAL, NULL},
    {"count", INTEGER, OPTIONAL, NULL},     {"errors", INTEGER, OPTIONAL, NULL},
    {"warnings", INTEGER, OPTIONAL, NULL},  {"occurrences", INTEGER, OPTIONAL, NULL},
    {"follow_on", INTEGER, OPTIONAL, NULL}, {"suppressed", INTEGER, OPTIONAL, NULL},
    {"calls", INTEGER, OPTIONAL, NULL},     {0},
};

static const char *const EXPECTED[] = {
    [TEXT] = "must be text",
    [HEX] = "must be hex text",
    [INTEGER] = "must be a whole number",
    [NUMBER] = "must be a number",
    [OBJECT] = "must be an object",
    [LIST] = "must be a list of objects",
    [LINES] = "must be a list of texts",
    [TRIPLE] = "must be a list of three whole numbers",
};

static bool reject(const char *name, const char *reason, Message *problem) {
    message_add(problem, "\"");
    message_add(problem, name);
    message_add(problem, "\" ");
    message_add(problem, reason);
    return false;
}

static bool is_list_of(const json_t *value, json_type type) {
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (json_typeof(json_array_get(value, i)) != type)
            return false;
    }
    return json_is_array(value);
}

static bool has_kind(const json_t *value, Kind kind) {
    switch (kind) {
    case TEXT:
        return json_is_string(value);
    case HEX:
        return text_equals(json_string_value(value), "") || text_is_hex(json_string_value(value));
    case INTEGER:
        return json_is_integer(value);
    case NUMBER:
        return json_is_number(value);
    case OBJECT:
        return json_is_object(value);
    case LIST:
        return is_list_of(value, JSON_OBJECT);
    case LINES:
        return is_list_of(value, JSON_STRING);
    case TRIPLE:
        return is_list_of(value, JSON_INTEGER) && json_array_size(value) == 3;
    }
    return false;
}

static bool check_object(const json_t *object, const Member *members, Message *problem);

static bool check_member(const json_t *value, const Member *member, Message *problem) {
    if (!value || json_is_null(value))
        return member->need == OPTIONAL || reject(member->name, "is missing", problem);
    if (!has_kind(value, member->kind))
        return reject(member->name, EXPECTED[member->kind], problem);
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (!check_object(json_array_get(value, i), member->members, problem))
            return false;
    }
    return member->kind != OBJECT || check_object(value, member->members, problem);
}

static bool check_object(const json_t *object, const Member *members, Message *problem) {
    for (; members && members->name; members++) {
        if (!check_member(json_object_get(object, members->name), members, problem))
            return false;
    }
    return true;
}

static bool check_frame(const json_t *finding, const json_t *frame, Message *problem) {
    uint64_t offset;
    bool has_module = json_is_integer(json_object_get(frame, "module"));
    if (has_module && !frame_module(finding, frame))
        return reject("module", "must be an index into \"modules\"", problem);
    if ((has_module || record_text(frame, "offset")) && !frame_offset(frame, &offset))
        return reject("offset", "must be hex text of at most 16 digits", problem);
    return true;
}

static bool check_frames(const json_t *finding, Message *problem) {
    for (size_t i = 0; finding_stack(finding, i); i++) {
        const json_t *stack = finding_stack(finding, i);
        for (size_t j = 0; j < json_array_size(stack); j++) {
            if (!check_frame(finding, json_array_get(stack, j), problem))
                return false;
        }
    }
    return true;
}

static bool is_known(const char *type) {
    return text_equals(type, "finding") || text_equals(type, "repeat") ||
           text_equals(type, "notice") || text_equals(type, "summary");
}

bool schema_check(const json_t *record, Message *problem) {
    if (record_number(record, "version") > RECORD_FORMAT_VERSION)
        return reject("version", "is too new; use the cudacheck that wrote it", problem);
    if (!check_object(record, RECORD, problem))
        return false;
    if (is_known(record_text(record, "type")) && !check_object(record, KNOWN_RECORD, problem))
        return false;
    return !record_is_finding(record) ||
           (check_object(record, FINDING, problem) && check_frames(record, problem));
}
