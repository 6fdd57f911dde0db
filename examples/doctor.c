/* Prints what cccl_c finds on this machine, with a fix for each problem. */
#include <cccl/c/cccl.h>
#include <stdio.h>

int main(void) {
  char* report = NULL;
  if (cccl_environment_report(&report) != CCCL_SUCCESS) {
    fprintf(stderr, "%s\n", cccl_get_error());
    return 1;
  }
  fputs(report, stdout);
  cccl_environment_report_free(report);
  return 0;
}
