// Reads the PTX or the host assembly of a probe.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/report.cuh"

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

  // These two are for PTX only.
  [[nodiscard]] std::optional<Signature> signature_of(std::string_view function) const;
  [[nodiscard]] const std::vector<std::string>& undefined_functions() const { return undefined_; }

 private:
  // A function or a constant, or in host assembly any stretch that starts with a label.
  struct Node {
    std::vector<std::string_view> lines;
    std::string_view next;  // which this one runs on into
    std::optional<std::string> text;
  };
  using Values = std::map<std::string_view, std::string_view>;

  [[nodiscard]] Site read_site(std::string_view operands, const Values& registers,
                               std::string_view last_text) const;

  // Views into the text, which must outlive the listing.
  std::map<std::string_view, Node> nodes_;
  std::vector<std::string> undefined_;
};

}  // namespace cccl_c::jit
