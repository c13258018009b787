#include "report/rule.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "report/finding_ids.h"
#include "report/text.h"

/* With the names that the sanitizers and Valgrind have for the same things. */
#define CALL_KINDS "call|interceptor_name"
#define KERNEL_KINDS "kernel"
#define FUNCTION_KINDS "function|fun|func|interceptor_via_fun"
#define FILE_KINDS "file|src|source"
#define LIBRARY_KINDS "library|lib|module|obj|called_from_lib|interceptor_via_lib"

/* In the order of the PART_ bits. */
static const char *const KINDS_OF_PARTS[] = {CALL_KINDS, KERNEL_KINDS, FUNCTION_KINDS, FILE_KINDS,
                                             LIBRARY_KINDS};
static const char ALL_KINDS[] = FINDING_IDS "|id|" CALL_KINDS "|" KERNEL_KINDS "|" FUNCTION_KINDS
                                            "|" FILE_KINDS "|" LIBRARY_KINDS;

static bool reject(Message *problem, const char *before, Word input, const char *after) {
    message_add(problem, before);
    message_add_input(problem, input);
    message_add(problem, after);
    return false;
}

static bool reject_unknown(Message *problem, const char *what, Word typed, const char *known) {
    Word nearest = word_nearest_in_list(known, typed);
    reject(problem, what, typed, "\"; ");
    if (word_is_near(typed, nearest))
        return reject(problem, "did you mean ", nearest, "?");
    message_add(problem, known == ALL_KINDS
                             ? "expected a finding's id, *, id, call, kernel, function, file or "
                               "library"
                             : "a report's first line gives its id");
    return false;
}

/* A pattern matches anywhere in a text, unless ^ or $ ties it to an end. */
static char *glob_of(Word pattern, bool is_whole) {
    char *glob = malloc(2 * pattern.length + sizeof "**");
    if (!glob)
        return NULL;
    bool at_start = pattern.start[0] == '^';
    bool at_end = pattern.start[pattern.length - 1] == '$';
    char *end = stpcpy(glob, at_start || is_whole ? "" : "*");
    for (size_t i = at_start; i + at_end < pattern.length; i++) {
        if (strchr("?[\\", pattern.start[i]))
            *end++ = '\\';
        *end++ = pattern.start[i];
    }
    stpcpy(end, at_end || is_whole ? "" : "*");
    return glob;
}

static bool some_id_matches(const char *glob) {
    bool found = false;
    Word id;
    for (int i = 0; !found && (id = word_in_list(FINDING_IDS, i)).start; i++) {
        Message text = {0};
        message_add_word(&text, id);
        found = fnmatch(glob, text.text, 0) == 0;
    }
    return found;
}

static bool set_id(Term *term, Word pattern, bool is_whole) {
    Word nearest = word_nearest_in_list(FINDING_IDS, pattern);
    term->id = glob_of(word_matches(pattern, nearest) ? nearest : pattern, is_whole);
    for (char *at = term->id; at && *at; at++)
        *at = (char)(*at == '_' || *at == ' ' ? '-' : tolower((unsigned char)*at));
    return term->id && some_id_matches(term->id);
}

static bool set_kind(Term *term, Word kind, Message *problem) {
    for (size_t i = 0; i < sizeof KINDS_OF_PARTS / sizeof *KINDS_OF_PARTS; i++) {
        if (word_index_in_list(KINDS_OF_PARTS[i], kind) >= 0) {
            term->parts = 1U << i;
            return true;
        }
    }
    term->parts = PART_ANY;
    if (kind.length == 1 && kind.start[0] == '*')
        return true;
    if (!set_id(term, kind, true))
        return reject_unknown(problem, "unknown kind \"", kind, ALL_KINDS);
    term->covers_failed_calls = strcmp(term->id, "call-failed") == 0;
    return true;
}

static bool parse_term(Term *term, Word text, Message *problem) {
    const char *colon = memchr(text.start, ':', text.length);
    if (!colon)
        return reject(problem, "expected kind:pattern, but \"", text, "\" has no colon");
    size_t kind_length = (size_t)(colon - text.start);
    Word kind = word_trim((Word){text.start, kind_length});
    Word pattern = word_trim((Word){colon + 1, text.length - kind_length - 1});
    if (!kind.length)
        return reject(problem, "\"", text, "\" has no kind before the colon; * stands for any");
    if (!pattern.length)
        return reject(problem, "\"", text, "\" has no pattern after the colon; * stands for any");
    if (pattern.start[0] == '"' && !memchr(pattern.start + 1, '"', pattern.length - 1))
        return reject(problem, "the quote in ", text, " is not closed; quote each pattern alone");
    if (word_matches(kind, word_of("id")))
        return set_id(term, pattern, false) ||
               reject_unknown(problem, "no finding has the id \"", pattern, FINDING_IDS);
    if (!set_kind(term, kind, problem))
        return false;
    /* A finding may have no frame, call or kernel for the pattern to match. */
    if (term->parts == PART_ANY && pattern.length == 1 && pattern.start[0] == '*')
        return true;
    term->glob = glob_of(pattern, false);
    return term->glob || reject(problem, "out of memory", word_of(""), "");
}

Word rule_text_of(Word line) {
    /* A # inside a word is part of a name, as in {lambda()#1}. */
    for (size_t i = 0; i < line.length; i++) {
        if (line.start[i] == '#' && (i == 0 || isspace((unsigned char)line.start[i - 1])))
            line.length = i;
    }
    return word_trim(line);
}

static bool reject_past_limit(Message *problem, int limit, const char *unit) {
    message_add(problem, "a rule holds at most ");
    message_add_number(problem, limit);
    message_add(problem, unit);
    return false;
}

static bool starts_term(const char *text) {
    size_t length = strcspn(text, ":&");
    Word kind = word_trim((Word){text, length});
    return text[length] == ':' && text[length + 1] != ':' &&
           (word_is(kind, "*") || word_index_in_list(ALL_KINDS, kind) >= 0);
}

/* C++ names hold && too, as in f(T&&), so with no spaces around it a kind must follow. */
static const char *find_conjunction(const char *text) {
    for (const char *at = text; (at = strstr(at, "&&")); at++)
        if ((at > text && text_starts_with(at - 1, RULE_AND)) || starts_term(at + strlen("&&")))
            return at;
    return NULL;
}

bool rule_parse(Rule *rule, Word text, Message *problem) {
    if (text.length > RULE_LENGTH_LIMIT)
        return reject_past_limit(problem, RULE_LENGTH_LIMIT, " bytes");
    rule->text = strndup(text.start, text.length);
    size_t count = 1;
    for (const char *at = rule->text; at && (at = find_conjunction(at)); at += strlen("&&"))
        count++;
    if (count > RULE_TERM_LIMIT)
        return reject_past_limit(problem, RULE_TERM_LIMIT, " patterns");
    rule->terms = calloc(count, sizeof *rule->terms);
    if (!rule->text || !rule->terms)
        return reject(problem, "out of memory", word_of(""), "");
    for (const char *at = rule->text; at;) {
        const char *next = find_conjunction(at);
        Word term = {at, next ? (size_t)(next - at) : strlen(at)};
        if (!parse_term(&rule->terms[rule->term_count++], word_trim(term), problem))
            return false;
        at = next ? next + strlen("&&") : NULL;
    }
    return true;
}

void rule_release(Rule *rule) {
    for (size_t i = 0; i < rule->term_count; i++) {
        free(rule->terms[i].id);
        free(rule->terms[i].glob);
    }
    free(rule->terms);
    free(rule->text);
}
