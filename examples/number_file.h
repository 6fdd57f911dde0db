/* Reads a file of numbers as editors and spreadsheets save them. */
#ifndef NUMBER_FILE_H
#define NUMBER_FILE_H

#include <stddef.h>
#include <stdio.h>

typedef struct number_list {
  double* values; /* from malloc */
  size_t count;
} number_list;

/* The file is UTF-8 or UTF-16, up to 1 GiB. Blanks, commas, semicolons and any line ends separate
 * numbers, which may be quoted. Headings above the first number, and # comments, are skipped.
 * Between quotes, semicolons or tabs, a comma among digits is a decimal or a thousands mark.
 *
 * What was skipped or could be read in two ways is noted on `log`. A failure is explained there,
 * with its line, and gives an empty list. */
number_list read_number_file(const char* path, FILE* log);

#endif
