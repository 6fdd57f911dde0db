#include "algorithms/sort.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace cccl_test {
namespace {

using Order = std::vector<uint32_t>;

constexpr const char* kCoarse = R"(
__device__ inline int coarse_rank(const unsigned char* key) { return $0; }
extern "C" __device__ void coarse(const unsigned char* a, const unsigned char* b, bool* first) {
  *first = coarse_rank(a) < coarse_rank(b);
})";

constexpr const char* kLess = R"(
extern "C" __device__ void ascending(const $0* a, const $0* b, bool* first) { *first = *a < *b; })";

// The stable order of a prefix is that of the whole with the later positions left out. Keeping
// the orders of shorter and shorter prefixes makes finding one cost about its length.
class PrefixOrders {
 public:
  explicit PrefixOrders(Order whole) {
    orders_.push_back(std::move(whole));
    while (orders_.back().size() > 16) orders_.push_back(of(orders_.back().size() / 4));
  }

  [[nodiscard]] Order of(size_t n) const {
    const auto shortest = std::find_if(orders_.rbegin(), orders_.rend(),
                                       [&](const Order& order) { return order.size() >= n; });
    Order order;
    order.reserve(n);
    std::ranges::copy_if(*shortest, std::back_inserter(order), [&](uint32_t i) { return i < n; });
    return order;
  }

 private:
  std::vector<Order> orders_;
};

}  // namespace

const char* name_of(Keys pattern) {
  return std::array{"random", "few distinct", "all equal", "sorted", "reversed", "special"}.at(
      static_cast<size_t>(pattern));
}

Sort Sort::with_items(cccl_type_info type) const {
  Sort sort = *this;
  sort.item = sort.out_item = type;
  return sort;
}

Sort builtin_sort(cccl_op_kind_t order, cccl_type_enum key) {
  // Finite stand-ins, because x87 compares infinities very slowly.
  const auto rank = [=](const uint8_t* element) {
    const Number value = order == CCCL_LESS ? load(key, element) : -load(key, element);
    return std::isnan(value) ? 1e401L : std::clamp(value, -1e400L, 1e400L);
  };
  return {order == CCCL_LESS ? "LESS" : "GREATER", type(key), type(key),
          cccl_make_builtin_op(order), rank};
}

Sort coarse_sort(cccl_type_info key, Code code) {
  const size_t last = key.size - 1;
  const std::string rank =
      last == 0 ? "key[0] & 31" : fill_in("(key[0] & 7) << 7 | key[$0] >> 1", {last});
  return {code == Code::source ? "a coarse comparator" : "a coarse comparator in LTO-IR", key, key,
          make_op(code, "coarse", fill_in(kCoarse, {rank})), [=](const uint8_t* bytes) -> Number {
            return last == 0 ? bytes[0] & 31 : (bytes[0] & 7) << 7 | bytes[last] >> 1;
          }};
}

Sort source_sort(cccl_type_enum key, const std::string& spelled) {
  Sort sort = builtin_sort(CCCL_LESS, key);
  sort.name = "< in source";
  sort.op = make_op(Code::source, "ascending", fill_in(kLess, {spelled}));
  return sort;
}

Order stable_order(const Sort& sort, const Array& keys) {
  std::vector<std::pair<Number, uint32_t>> ranked(keys.size());
  for (size_t i = 0; i < ranked.size(); ++i) ranked[i] = {sort.rank(keys[i]), i};
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  Order order(ranked.size());
  for (size_t i = 0; i < ranked.size(); ++i) order[i] = ranked[i].second;
  return order;
}

Array gathered(const Array& array, const Order& order) {
  Array result(array.type, order.size());
  for (size_t i = 0; i < order.size(); ++i) {
    std::memcpy(result[i], array[order[i]], array.type.size);
  }
  return result;
}

Array make_keys(const Sort& sort, Keys pattern, size_t n, Random& random) {
  if (pattern == Keys::special) return drawn_from(special_values(sort.key.type), n, random);
  if (pattern == Keys::few_values || pattern == Keys::all_equal) {
    return drawn_from(random_array(sort.key, pattern == Keys::all_equal ? 1 : 5, random), n,
                      random);
  }
  Array keys = random_array(sort.key, n, random);
  if (pattern == Keys::random) return keys;
  Order order = stable_order(sort, keys);
  if (pattern == Keys::reversed) std::ranges::reverse(order);
  return gathered(keys, order);
}

void check_sort(Target target, const Sort& sort, const Sizes& sizes, const Setup& setup,
                const std::vector<Keys>& patterns) {
  INFO("sort by " << sort.name << ", keys " << name_of(sort.key) << " -> " << name_of(sort.out_key)
                  << ", items "
                  << (sort.item ? name_of(*sort.item) + " -> " + name_of(*sort.out_item) : "none")
                  << ", " << describe(setup));
  Flow key_flow(target, sort.key, sort.out_key, setup);
  std::optional<Flow> item_flow;
  if (sort.item) item_flow.emplace(target, *sort.item, *sort.out_item, setup);
  Call call = call_for(target, Algorithm::merge_sort, setup);
  call.op = sort.op;
  const auto describe_data = [&] {
    const cccl_iterator_t none = cccl_make_pointer(nullptr, type(CCCL_UINT8));
    call.in = key_flow.in.descriptor;
    call.out = key_flow.out.descriptor;
    call.in_items = item_flow ? item_flow->in.descriptor : none;
    call.out_items = item_flow ? item_flow->out.descriptor : none;
  };
  describe_data();
  const Build build(call);

  Random random(sort.key.size * 10000 + (sort.item ? sort.item->size : 0));
  for (const Keys pattern : patterns) {
    INFO(name_of(pattern) << " keys");
    const Array keys = make_keys(sort, pattern, sizes.back(), random);
    const Array items =
        random_array(sort.item.value_or(sort.key), sort.item ? keys.size() : 0, random);
    const Array out_keys = converted(keys, sort.out_key);
    const Array out_items = converted(items, sort.out_item.value_or(sort.key));
    const PrefixOrders orders(stable_order(sort, keys));

    sweep(sizes, random, [&](size_t n, bool plain) {
      std::string layout = "keys: " + key_flow.prepare(keys.slice(0, n), n, plain, true, random);
      if (item_flow) {
        layout += "; items: " + item_flow->prepare(items.slice(0, n), n, plain, true, random);
      }
      INFO(layout);
      describe_data();
      call.n = n;
      build.run(call);
      const Order order = orders.of(n);
      std::string wrong = key_flow.faults(gathered(out_keys, order).bytes);
      if (!wrong.empty()) return fill_in("$0\nkeys: $1", {layout, wrong});
      if (item_flow) wrong = item_flow->faults(gathered(out_items, order).bytes);
      return wrong.empty() ? "" : fill_in("$0\nthe keys are right; items: $1", {layout, wrong});
    });
  }
}

}  // namespace cccl_test
