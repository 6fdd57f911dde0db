/* A small library on top of cccl_c, with statuses of its own. Read its failures with
 * cccl_get_error and the other functions of <cccl/c/error.h>. */
#ifndef LEDGER_H
#define LEDGER_H

#include <cccl/c/error.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  LEDGER_UNREADABLE = CCCL_STATUS_USER + 100, /* the cause says why */
  LEDGER_OVERDRAWN
};

typedef struct ledger_account_t {
  const char* name;
  const int64_t* entries; /* in cents; host or device memory */
  uint64_t entry_count;
} ledger_account_t;

/* Writes each account's balance, and stops at the first that is unreadable or overdrawn. */
cccl_status_t ledger_settle(const ledger_account_t* accounts, size_t count, int64_t* balances);

#ifdef __cplusplus
}
#endif

#endif
