#include "algorithms/sweep.hpp"

#include "support/process.hpp"

namespace cccl_test {
namespace {

constexpr const char* kAdvance = R"(
extern "C" __device__ void move_cursor(unsigned long long* cursor, const unsigned long long* by) {
  cursor[1] += *by;
})";

constexpr const char* kDereference = R"(
struct Cursor_$0 { unsigned char* data; unsigned long long index, n; };
extern "C" __device__ void $0(const Cursor_$0* at, unsigned char* value) {
  if (at->index >= at->n) {
    at->data[-1] = 0;
    return;
  }
  unsigned char* element = at->data + (at->n - 1 - at->index) * $1;
  for (int i = 0; i < $1; ++i) $2;
})";

}  // namespace

Range::Range(Target target, cccl_type_info type, Access access, bool is_output, Code code)
    : descriptor(cccl_make_pointer(nullptr, type)), target_(target) {
  if (access == Access::pointer) return;
  const std::string name = fill_in("$0_$1_bytes", {is_output ? "write" : "read", type.size});
  const std::string source =
      fill_in(kDereference,
              {name, type.size, is_output ? "element[i] = value[i]" : "value[i] = element[i]"});
  descriptor = cccl_make_iterator(make_op(code, "move_cursor", kAdvance),
                                  make_op(code, name, source), type, &cursor_, sizeof cursor_, 8);
}

void Range::allocate(size_t n, size_t shift) {
  const cccl_type_info& type = descriptor.value_type;
  buffer_.reset();
  point_at(std::make_shared<Buffer>(target_, n * type.size, shift * type.alignment));
}

void Range::share_memory_of(const Range& other) { point_at(other.buffer_); }

void Range::point_at(std::shared_ptr<Buffer> buffer) {
  buffer_ = std::move(buffer);
  cursor_ = {buffer_->data(), 0, buffer_->size() / descriptor.value_type.size};
  if (descriptor.type == CCCL_POINTER) descriptor.state = buffer_->data();
}

Bytes Range::reversed(ByteView elements) const {
  const size_t size = descriptor.value_type.size;
  Bytes bytes(elements.size());
  for (size_t at = 0; at < bytes.size(); at += size) {
    std::memcpy(&bytes[at], &elements[bytes.size() - at - size], size);
  }
  return bytes;
}

void Range::write(ByteView elements) const {
  if (descriptor.type == CCCL_POINTER) return buffer_->write(elements);
  buffer_->write(reversed(elements));
}

Bytes Range::read() const {
  return descriptor.type == CCCL_POINTER ? buffer_->read() : reversed(buffer_->read());
}

Flow::Flow(Target target, cccl_type_info from, cccl_type_info to, const Setup& setup)
    : in(target, from, setup.in, false, setup.iterator_code),
      out(target, to, setup.out, true, setup.iterator_code) {
  // NULL item pointers at build would mean keys only.
  in.allocate(1, 0);
  out.allocate(1, 0);
}

std::string Flow::prepare(ByteView input, size_t outputs, bool plain, bool may_share,
                          Random& random) {
  const bool alike = in.descriptor.type == out.descriptor.type &&
                     in.descriptor.value_type.type == out.descriptor.value_type.type;
  const auto shift = [&] { return plain || random.below(4) == 0 ? 0 : 1 + random.below(15); };
  const size_t in_shift = shift();
  const size_t out_shift = random.below(3) == 0 ? in_shift : shift();
  input_ = input;
  in_place_ = !plain && may_share && alike && random.below(2) == 0;
  in.allocate(input.size() / in.descriptor.value_type.size, in_shift);
  in.write(input);
  if (in_place_) {
    out.share_memory_of(in);
    return fill_in("in place, shifted by $0 alignment units", {in_shift});
  }
  out.allocate(outputs, out_shift);
  return fill_in("input and output shifted by $0 and $1 alignment units", {in_shift, out_shift});
}

std::string Flow::faults(ByteView expected) const {
  const cccl_type_info& from = in.descriptor.value_type;
  const cccl_type_info& to = out.descriptor.value_type;
  // Conversions need not keep a NaN's payload.
  std::string wrong = difference(to, out.read(), expected, from.type != to.type);
  if (!wrong.empty() || in_place_) return wrong;
  wrong = difference(from, in.read(), input_);
  return wrong.empty() ? "" : "the input has changed: " + wrong;
}

Call call_for(Target target, Algorithm algorithm, const Setup& setup) {
  Call call(target, algorithm);
  call.determinism = setup.determinism;
  if (setup.portable) call.config = portable_config();
  return call;
}

std::string describe(const Setup& setup) {
  const auto access = [&](Access how) {
    if (how == Access::pointer) return "pointer";
    return setup.iterator_code == Code::source ? "iterator" : "LTO-IR iterator";
  };
  return fill_in("$0 to $1$2",
                 {access(setup.in), access(setup.out), setup.portable ? ", portable" : ""});
}

void sweep(const Sizes& sizes, Random& random,
           const std::function<std::string(size_t n, bool plain)>& run) {
  int failures = 0;
  std::string passed = "none";
  for (const size_t n : sizes) {
    const bool plain_first = random.below(2) == 0;
    for (const bool plain : {plain_first, !plain_first}) {
      INFO("n = " << n << " (the last to pass: " << passed << ')');
      const Deadline deadline;
      if (const std::string wrong = run(n, plain); !wrong.empty()) {
        FAIL_CHECK(wrong);
        if (++failures == 3) return;
      } else {
        SUCCEED();
        passed = std::to_string(n);
      }
      if (n < 130'000) break;
    }
  }
}

}  // namespace cccl_test
