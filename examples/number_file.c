#include "number_file.h"

#include <errno.h>
#include <iconv.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FILE_BYTES = 1 << 30, MAX_FIELD_BYTES = 400, MAX_SHOWN_BYTES = 60 };

#define DIGITS "0123456789"
#define BLANKS " \t\f\v"

typedef struct reader {
  const char* path;
  FILE* log;
  size_t line;
  number_list list;
  size_t capacity;
  bool in_columns;   /* semicolons or tabs separate the fields, so commas need not */
  char decimal_mark; /* once a number has shown it */
  bool noted_split;
} reader;

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool is_one_of(char c, const char* set) { return c != '\0' && strchr(set, c); }

static bool starts_with(const char* text, const char* prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void report(const reader* r, const char* text, size_t size, const char* message) {
  fprintf(r->log, "%s:%zu: \"", r->path, r->line);
  for (size_t i = 0; i < size && i < MAX_SHOWN_BYTES; ++i)
    fputc((unsigned char)text[i] < ' ' && text[i] != '\t' ? '?' : text[i], r->log);
  fprintf(r->log, "%s\" %s\n", size > MAX_SHOWN_BYTES ? "..." : "", message);
}

/* ---- From bytes to plain text ---- */

/* Returns what went wrong, or NULL. Leaves room for a terminator. */
static const char* read_bytes(const char* path, char** bytes, size_t* size) {
  FILE* file = fopen(path, "rb");
  if (!file) return strerror(errno);
  const char* problem = NULL;
  for (size_t capacity = 4096; !problem && !feof(file); capacity *= 2) {
    char* grown = realloc(*bytes, capacity + 2);
    if (!grown) {
      problem = "out of memory";
      break;
    }
    *bytes = grown;
    *size += fread(grown + *size, 1, capacity + 1 - *size, file);
    if (ferror(file)) problem = strerror(errno);
    if (*size > MAX_FILE_BYTES) problem = "the file is larger than 1 GiB";
  }
  fclose(file);
  return problem;
}

/* Replaces UTF-16 with UTF-8, and an invalid unit with '?'. Returns what went wrong, or NULL. */
static const char* decode_utf16(char** text, size_t* size) {
  char* in = *text;
  if (*size < 2 || *size % 2) return NULL;
  const bool little = memcmp(in, "\xFF\xFE", 2) == 0 || (in[0] && !in[1]);
  if (!little && memcmp(in, "\xFE\xFF", 2) != 0 && (in[0] || !in[1])) return NULL;
  iconv_t decoder = iconv_open("UTF-8", little ? "UTF-16LE" : "UTF-16BE");
  if (decoder == (iconv_t)-1) return "iconv cannot load UTF-16; save the file as UTF-8";
  size_t room = *size / 2 * 3;
  char* const utf8 = malloc(room + 1);
  char* out = utf8;
  for (; utf8 && iconv(decoder, &in, size, &out, &room) == (size_t)-1; in += 2, *size -= 2, --room)
    *out++ = '?';
  iconv_close(decoder);
  free(*text);
  *text = utf8;
  *size = (size_t)(out - utf8);
  return utf8 ? NULL : "out of memory";
}

/* Replaces line ends and typographers' characters with ASCII. */
static void simplify(char* text) {
  static const struct {
    const char* from;
    char to;
  } swaps[] = {{"\r\n", '\n'},        {"\r", '\n'},           {"\x1A", ' '},
               {"\xEF\xBB\xBF", ' '}, {"\xE2\x88\x92", '-'},  {"\xE2\x80\x99", '\''},
               {"\xC2\xA0", '\''},    {"\xE2\x80\xAF", '\''}, {"\xA0", '\''}};
  char* out = text;
  for (const char* in = text; *in; ++out) {
    char c = *in;
    size_t size = 1;
    for (size_t i = 0; (c < ' ' || c > '~') && i < sizeof swaps / sizeof *swaps; ++i) {
      if (!starts_with(in, swaps[i].from)) continue;
      c = swaps[i].to;
      size = strlen(swaps[i].from);
      break;
    }
    in += size;
    /* An apostrophe or a no-break space groups digits, and elsewhere is only padding. */
    if (c == '\'' && !(out > text && is_digit(out[-1]) && is_digit(*in))) c = ' ';
    *out = c;
  }
  *out = '\0';
}

/* ---- One number ---- */

/* Whether `mark` splits the leading digits into thousands, as in 12,345,678. */
static bool groups_thousands(const char* digits, char mark) {
  const size_t lead = strspn(digits, DIGITS);
  if (lead < 1 || lead > 3 || digits[0] == '0' || digits[lead] != mark) return false;
  for (digits += lead; *digits == mark; digits += 4)
    if (strspn(digits + 1, DIGITS) != 3) return false;
  return true;
}

/* Returns what is wrong with the field, or NULL. `decimal_mark` is the file's, or 0 if unknown. */
static const char* parse_number(const char* field, size_t size, char* decimal_mark, double* value) {
  char text[MAX_FIELD_BYTES + 1];
  if (size > MAX_FIELD_BYTES) return "is too long for a number";
  memcpy(text, field, size);
  text[size] = '\0';

  /* The first mark groups thousands if it can and another mark follows. Alone, it may be either. */
  char* digits = text + is_one_of(*text, "+-");
  const char* first = strpbrk(digits, ",.' ");
  char grouping = '\0';
  if (first && groups_thousands(digits, *first)) {
    if (strpbrk(first + 1, ",.") || is_one_of(*first, "' ") ||
        (*decimal_mark && *decimal_mark != *first)) {
      grouping = *first;
    } else if (*first == ',' && !*decimal_mark) {
      return "may have a decimal or a thousands comma; write it with a point or with no mark";
    }
  }

  char mark = '\0';
  char* out = digits;
  for (const char* in = digits; *in; ++in) {
    if (*in == grouping && !mark) continue;
    if (is_one_of(*in, ",.")) mark = *in;
    *out++ = (char)(*in == ',' ? '.' : *in);
  }
  *out = '\0';

  char* end = NULL;
  errno = 0;
  *value = strtod(text, &end);
  if (end == text || *end) return "is not a number";
  if (errno == ERANGE && isinf(*value)) return "is too large for a double";
  if (mark && *decimal_mark && mark != *decimal_mark)
    return "has another decimal mark than the numbers before it; use the same throughout";
  if (mark) *decimal_mark = mark;
  return NULL;
}

/* ---- Lines ---- */

typedef struct field {
  const char* text; /* NULL at the end of the line */
  size_t size;
} field;

static field next_field(const char** cursor, bool in_columns) {
  for (const char* at = *cursor;;) {
    at += strspn(at, BLANKS ",;");
    if (!*at) return (field){NULL, 0};
    const char* end = *at == '"' ? strchr(at + 1, '"') : NULL;
    if (end) {
      *cursor = end + 1;
      at += 1 + strspn(at + 1, BLANKS);
      while (end > at && is_one_of(end[-1], BLANKS)) --end;
    } else {
      end = at + strcspn(at, BLANKS ",;");
      while (in_columns && *end == ',' && is_digit(end[1]))
        end += 1 + strcspn(end + 1, BLANKS ",;");
      *cursor = end;
    }
    if (end > at) return (field){at, (size_t)(end - at)};
    at = *cursor;
  }
}

/* What spreadsheets and data frames write in place of a number. */
static bool is_missing_value(field f) {
  static const char* const words[] = {"n/a", "N/A", "NA", "#N/A", "null", "NULL", "None", "-"};
  for (size_t i = 0; i < sizeof words / sizeof *words; ++i)
    if (f.size == strlen(words[i]) && starts_with(f.text, words[i])) return true;
  return *f.text == '#' && is_one_of(f.text[f.size - 1], "!?");
}

static bool is_comment(const char* line) {
  return *line == '#' && !is_missing_value(next_field(&line, false));
}

/* A heading starts with a word, and has no number in a column of its own: "Sales 2024" is one,
 * but "apples,3" and "1O" are data that must not be dropped. */
static bool is_heading(const char* line) {
  const char* cursor = line;
  for (bool leads = true;; leads = false) {
    const char* gap = cursor;
    const field f = next_field(&cursor, false);
    if (!f.text) return !leads;
    char mark = '\0';
    double value = 0;
    const bool is_number = !parse_number(f.text, f.size, &mark, &value);
    const bool near_number = is_digit(f.text[is_one_of(*f.text, "+-.$(")]) ||
                             starts_with(f.text, "\xEF\xBC") /* a full-width digit */;
    if (leads && (is_number || near_number || is_missing_value(f))) return false;
    if (is_number && gap + strspn(gap, " ") != f.text) return false;
  }
}

static bool append(reader* r, double value) {
  if (r->list.count == r->capacity) {
    r->capacity = 2 * r->capacity + 1024;
    double* grown = realloc(r->list.values, r->capacity * sizeof(double));
    if (!grown) return false;
    r->list.values = grown;
  }
  r->list.values[r->list.count++] = value;
  return true;
}

/* A comma or a space separates, but "3,14" or "1 250" on a line of its own may mean one number. */
static bool check_split(reader* r, const char* line) {
  const size_t size = strlen(line);
  const char* split = strpbrk(line, ", ");
  char mark = '\0';
  double value = 0;
  if (r->in_columns || !split || split == line || !is_digit(split[1])) return true;
  if (parse_number(line, size, &mark, &value)) {
    mark = '.';
    if (parse_number(line, size, &mark, &value)) return true;
  }
  if (split[1] == '0' && is_digit(split[2])) {
    report(r, line, size, "may be one number or several; write it like 1000.05, or like 1, 5");
    return false;
  }
  if (!r->noted_split)
    report(r, line, size, "is read as several numbers; if it is one, write it like 1234.5");
  r->noted_split = true;
  return true;
}

static bool read_line(reader* r, char* line) {
  line += strspn(line, BLANKS);
  size_t size = is_comment(line) ? 0 : strlen(line);
  const char* comment = strstr(line, " # ");
  if (comment && size) size = (size_t)(comment - line);
  while (size && is_one_of(line[size - 1], BLANKS)) --size;
  line[size] = '\0';

  const bool has_columns = strpbrk(line, ";\t") != NULL;
  if (r->list.count == 0 && is_heading(line)) {
    report(r, line, size, "is skipped as a heading");
    r->in_columns = has_columns;
    r->noted_split = strchr(line, ',') != NULL; /* it names several columns */
    return true;
  }
  r->in_columns |= has_columns;
  if (!check_split(r, line)) return false;

  const char* cursor = line;
  for (field f; (f = next_field(&cursor, r->in_columns)).text;) {
    double value = 0;
    const char* problem = parse_number(f.text, f.size, &r->decimal_mark, &value);
    if (!problem && !append(r, value)) problem = "does not fit in memory";
    if (problem) {
      report(r, f.text, f.size, problem);
      return false;
    }
  }
  return true;
}

static bool read_lines(reader* r, char* text) {
  for (char* line = text; line; ++r->line) {
    char* next = strchr(line, '\n');
    if (next) *next++ = '\0';
    if (!read_line(r, line)) return false;
    line = next;
  }
  return true;
}

number_list read_number_file(const char* path, FILE* log) {
  reader r = {.path = path, .log = log, .line = 1};
  char* text = NULL;
  size_t size = 0;
  const char* problem = read_bytes(path, &text, &size);
  if (!problem) problem = decode_utf16(&text, &size);
  bool read = false;
  if (!problem && text) {
    text[size] = '\0';
    if (strlen(text) != size) {
      problem = "the file is not text; save it as CSV or plain text";
    } else {
      simplify(text);
      read = read_lines(&r, text);
      if (read && r.list.count == 0) problem = "the file holds no numbers";
    }
  }
  free(text);
  if (problem) fprintf(log, "%s: %s\n", path, problem);
  if (read) return r.list;
  free(r.list.values);
  return (number_list){NULL, 0};
}
