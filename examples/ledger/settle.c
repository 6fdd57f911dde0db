/* Calls the ledger from C, and shows what each failure says. */
#include <stdio.h>

#include "ledger.h"

static void settle(const int64_t* rent, uint64_t rent_count) {
  const int64_t cash[] = {5000, -1250};
  const ledger_account_t accounts[] = {{"cash", cash, 2}, {"rent", rent, rent_count}};
  int64_t balances[2];
  const cccl_status_t status = ledger_settle(accounts, 2, balances);
  if (status == CCCL_SUCCESS) {
    printf("cash %lld, rent %lld\n", (long long)balances[0], (long long)balances[1]);
  } else {
    printf("\n%s\n%s\n", cccl_status_name(status), cccl_get_error());
  }
}

int main(void) {
  const int64_t rent[] = {90000, -45000, -60000};
  settle(rent, 2);
  settle(rent, 3);
  settle(NULL, 3);
  return 0;
}
