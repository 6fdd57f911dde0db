// Reads the PTX or the host assembly of a probe.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "device/report.cuh"

namespace cccl_c::jit {

class Listing {
 public:
  // A call of cccl_rt::fail. What is not constant there is zero or empty.
  struct Site {
    cccl_rt::u32 what = 0;
    std::string file;
    uint32_t line = 0;
    std::string message;
    std::optional<uint64_t> numbers[2];
  };

  struct Paths {
    bool returns = false;
    std::vector<Site> sites;
    std::vector<Site> divisions;      // that the host checks; these have only a file and a line
    bool can_fail_elsewhere = false;  // in a library, by a trap, or for lack of stack
    // Of what is inlined into the symbol itself:
    size_t own_instructions = 0;  // of PTX, but for those that only move data
    size_t own_sites = 0;
  };

  // Widths in bits: 0 for no result, and 1 for a struct.
  struct Signature {
    int result = 0;
    std::vector<int> parameters;
  };

  static Listing from_ptx(std::string_view text);
  static Listing from_assembly(std::string_view text);

  // Where the code at `symbol` may lead. Any mention of a symbol counts as a way to it.
  [[nodiscard]] Paths paths_from(std::string_view symbol) const;

  // The rest are for PTX only.
  [[nodiscard]] bool has_trap() const;
  [[nodiscard]] bool is_kernel(std::string_view name) const;
  // Those that may lead to recursion or to alloca, so that no size is enough for their stack.
  [[nodiscard]] const std::set<std::string_view>& unbounded_functions() const { return unbounded_; }
  [[nodiscard]] std::optional<Signature> signature_of(std::string_view function) const;
  [[nodiscard]] const std::vector<std::string>& undefined_functions() const { return undefined_; }

 private:
  // A function or a constant, or in host assembly any stretch that starts with a label.
  struct Node {
    std::vector<std::string_view> lines;
    std::string_view next;  // which this one runs on into
    std::optional<std::string> text;
    enum class Kind : uint8_t { other, function, kernel } kind = Kind::other;
    bool traps = false;
  };
  using Values = std::map<std::string_view, std::string_view>;

  [[nodiscard]] Site read_site(std::string_view operands, const Values& registers,
                               std::string_view last_text) const;

  [[nodiscard]] std::optional<Site> read_division(const Node& node) const;
  [[nodiscard]] bool divides(std::string_view word) const;

  void find_unbounded_functions();

  // Views into the text, which must outlive the listing.
  std::map<std::string_view, Node> nodes_;
  std::vector<std::string> undefined_;
  std::set<std::string_view> unbounded_;
  bool is_from_gcc_ = false;
};

// The function or kernel that a line of PTX declares or starts to define; else empty.
std::string_view function_named_in(std::string_view line);

// Where in a line of PTX an instruction such as "trap" or "alloca" starts; else npos.
size_t find_instruction(std::string_view line, std::string_view name);

}  // namespace cccl_c::jit
