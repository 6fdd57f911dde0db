// Exceptions inside, statuses outside.
#include "ledger.h"

#include <cccl/c/reduce.h>

#include <cccl/c/error.hpp>
#include <cstdio>
#include <string>

namespace {

using cccl::c::check;
using cccl::c::error;

constexpr auto kUnreadable = static_cast<cccl_status_t>(LEDGER_UNREADABLE);
constexpr auto kOverdrawn = static_cast<cccl_status_t>(LEDGER_OVERDRAWN);

int64_t balance_of(const ledger_account_t& account) {
  int64_t balance = 0;
  try {
    check(cccl_reduce(account.entries, &balance, account.entry_count, CCCL_INT64, CCCL_PLUS,
                      nullptr, nullptr));
  } catch (const error&) {
    // The error of cccl_reduce becomes the cause, with all its fields.
    std::throw_with_nested(error(kUnreadable, "the entries cannot be added up", "accounts",
                                 "load the account's entries before settling it"));
  }
  if (balance < 0) {
    throw error(kOverdrawn, "the balance is " + std::to_string(balance) + " cents", "accounts",
                "post a deposit first");
  }
  return balance;
}

}  // namespace

cccl_status_t ledger_settle(const ledger_account_t* accounts, size_t count, int64_t* balances) {
  const ledger_account_t* current = nullptr;
  const cccl_status_t status = cccl::c::guard(__func__, [&] {
    // Repeating these is fine, so the library needs no set-up call.
    check(cccl_register_status(kUnreadable, "LEDGER_UNREADABLE", "an account cannot be read"));
    check(cccl_register_status(kOverdrawn, "LEDGER_OVERDRAWN", "an account is overdrawn"));
    if (count != 0 && (accounts == nullptr || balances == nullptr)) {
      throw error(CCCL_ERROR_INVALID_ARGUMENT, "an array is NULL",
                  accounts == nullptr ? "accounts" : "balances", "pass `count` elements in each");
    }
    for (size_t i = 0; i < count; ++i) {
      current = &accounts[i];
      balances[i] = balance_of(*current);
    }
  });
  if (status != CCCL_SUCCESS && current != nullptr) {
    // Not a std::string, which could throw out here.
    char line[128];
    std::snprintf(line, sizeof line, "while settling account %td, \"%.64s\"", current - accounts,
                  current->name != nullptr ? current->name : "");
    cccl_add_context(line);
  }
  return status;
}
