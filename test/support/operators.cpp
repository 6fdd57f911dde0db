#include "support/operators.hpp"

#include <algorithm>
#include <cmath>

#include "support/array.hpp"

namespace cccl_test {
namespace {

bool is_unary(cccl_op_kind_t kind) {
  return kind == CCCL_LOGICAL_NOT || (kind >= CCCL_BIT_NOT && kind <= CCCL_NEGATE);
}

bool gives_truth(cccl_op_kind_t kind) { return kind >= CCCL_EQUAL_TO && kind <= CCCL_LOGICAL_NOT; }

bool truth_of(cccl_op_kind_t kind, Number a, Number b) {
  switch (kind) {
    case CCCL_EQUAL_TO: return a == b;
    case CCCL_NOT_EQUAL_TO: return a != b;
    case CCCL_GREATER: return a > b;
    case CCCL_LESS: return a < b;
    case CCCL_GREATER_EQUAL: return a >= b;
    case CCCL_LESS_EQUAL: return a <= b;
    case CCCL_LOGICAL_AND: return a != 0 && b != 0;
    case CCCL_LOGICAL_OR: return a != 0 || b != 0;
    default: return a == 0;
  }
}

template <class T>
T arithmetic(cccl_op_kind_t kind, T a, T b) {
  switch (kind) {
    case CCCL_PLUS: return a + b;
    case CCCL_MINUS: return a - b;
    case CCCL_MULTIPLIES: return a * b;
    case CCCL_DIVIDES: return a / b;
    default: return -a;
  }
}

// Modulo 2^64. The divisor is not zero.
uint64_t on_integers(cccl_op_kind_t kind, Number a, Number b) {
  const uint64_t x = bits_of(a);
  const uint64_t y = bits_of(b);
  const auto signed_as = [](bool is_negative, uint64_t size) { return is_negative ? -size : size; };
  switch (kind) {
    case CCCL_DIVIDES:
      return signed_as((a < 0) != (b < 0), signed_as(a < 0, x) / signed_as(b < 0, y));
    case CCCL_MODULUS: return signed_as(a < 0, signed_as(a < 0, x) % signed_as(b < 0, y));
    case CCCL_BIT_AND: return x & y;
    case CCCL_BIT_OR: return x | y;
    case CCCL_BIT_XOR: return x ^ y;
    case CCCL_BIT_NOT: return ~x;
    default: return arithmetic(kind, x, y);
  }
}

void apply(cccl_op_kind_t kind, cccl_type_info operand, bool floats, const uint8_t* left,
           const uint8_t* right, uint8_t* result) {
  const cccl_type_enum type = operand.type;
  const Number a = load(type, left);
  const Number b = is_unary(kind) ? 0 : load(type, right);
  if (kind == CCCL_IDENTITY) {
    std::memcpy(result, left, operand.size);
  } else if (kind == CCCL_MINIMUM || kind == CCCL_MAXIMUM) {
    const bool right_wins =
        !std::isnan(a) && (std::isnan(b) || (kind == CCCL_MINIMUM ? b < a : a < b));
    std::memcpy(result, right_wins ? right : left, operand.size);
  } else if (!floats) {
    store(type, result, on_integers(kind, a, b));
  } else if (type == CCCL_FLOAT64) {
    store(type, result, arithmetic(kind, static_cast<double>(a), static_cast<double>(b)));
  } else {
    store(type, result, arithmetic(kind, static_cast<float>(a), static_cast<float>(b)));
  }
}

}  // namespace

std::vector<cccl_op_kind_t> builtin_kinds() {
  std::vector<cccl_op_kind_t> kinds;
  for (int kind = CCCL_PLUS; kind <= CCCL_MAXIMUM; ++kind) {
    kinds.push_back(static_cast<cccl_op_kind_t>(kind));
  }
  return kinds;
}

std::string name_of(cccl_op_kind_t kind) {
  static constexpr std::array kNames{
      "STATELESS",  "STATEFUL",    "PLUS",         "MINUS",       "MULTIPLIES", "DIVIDES",
      "MODULUS",    "EQUAL_TO",    "NOT_EQUAL_TO", "GREATER",     "LESS",       "GREATER_EQUAL",
      "LESS_EQUAL", "LOGICAL_AND", "LOGICAL_OR",   "LOGICAL_NOT", "BIT_AND",    "BIT_OR",
      "BIT_XOR",    "BIT_NOT",     "IDENTITY",     "NEGATE",      "MINIMUM",    "MAXIMUM"};
  return std::string("CCCL_") + kNames.at(kind);
}

bool is_allowed(cccl_op_kind_t kind, Role role) {
  switch (role) {
    case Role::visit: return false;
    case Role::fold: return std::ranges::count(kFoldKinds, kind) != 0;
    case Role::order: return kind == CCCL_LESS || kind == CCCL_GREATER;
    case Role::search: return gives_truth(kind) && !is_unary(kind);
    default: return is_unary(kind) == takes_one_operand(role);
  }
}

bool applies(cccl_op_kind_t kind, cccl_type_enum operand) {
  const bool needs_integers =
      kind == CCCL_MODULUS || (kind >= CCCL_BIT_AND && kind <= CCCL_BIT_NOT);
  return !needs_integers || !is_float(operand);
}

cccl_type_enum result_of(cccl_op_kind_t kind, cccl_type_enum operand) {
  return gives_truth(kind) ? CCCL_BOOLEAN : operand;
}

HostFunction builtin_twin(cccl_op_kind_t kind, cccl_type_enum operand, cccl_type_enum result) {
  if (gives_truth(kind)) {
    return [=](const uint8_t* a, const uint8_t* b, uint8_t* truth) {
      store(result, truth, truth_of(kind, load(operand, a), is_unary(kind) ? 0 : load(operand, b)));
    };
  }
  HostFunction twin = std::bind_front(apply, kind, type(operand), is_float(operand));
  if (result == operand) return twin;
  return [=](const uint8_t* a, const uint8_t* b, uint8_t* truth) {
    std::array<uint8_t, 8> value{};
    twin(a, b, value.data());
    store(result, truth, load(operand, value.data()));
  };
}

}  // namespace cccl_test
