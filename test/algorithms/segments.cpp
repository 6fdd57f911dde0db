#include "algorithms/segments.hpp"

#include <stdexcept>

#include "support/graph.hpp"
#include "support/process.hpp"
#include "support/reference.hpp"

namespace cccl_test {
namespace {

// Adjacent segments behind pointers share one array of offsets, as they do in most programs.
class Offsets {
 public:
  Offsets(Target target, const SegmentSetup& setup)
      : starts_(target, type(setup.offset_type), setup.offsets, false, setup.data.iterator_code),
        ends_(target, type(setup.offset_type), setup.offsets, false, setup.data.iterator_code) {}

  void describe(const Layout& layout, Call& call) {
    const cccl_type_info element = starts_.descriptor.value_type;
    const auto fill = [&](Range& range, const std::vector<int64_t>& values) {
      range.allocate(values.size(), values.size() % 3);
      range.write(integers(element.type, values).bytes);
      return range.descriptor;
    };
    const std::vector<int64_t> boundaries = layout.boundaries();
    if (boundaries.empty() || starts_.descriptor.type != CCCL_POINTER) {
      call.starts = fill(starts_, layout.starts);
      call.ends = fill(ends_, layout.ends);
    } else {
      call.starts = call.ends = fill(starts_, boundaries);
      call.ends.state = static_cast<uint8_t*>(call.starts.state) + element.size;
    }
    layout.describe(call);
  }

 private:
  Range starts_;
  Range ends_;
};

std::string describe(const SegmentSetup& setup) {
  return fill_in("$0, offsets $1 $2$3", {describe(setup.data), name_of(type(setup.offset_type)),
                                         setup.offsets == Access::pointer ? "pointer" : "iterator",
                                         setup.is_captured ? ", in a graph" : ""});
}

void run(const Build& build, Call& call, const SegmentSetup& setup) {
  if (!setup.is_captured || call.target == Target::cpu) return build.run(call);
  const Stream stream(call.target);
  const Buffer storage(call.target, build.storage_bytes(call));
  Call captured = call;
  captured.stream = stream;
  const Graph graph(stream, [&] { must(build.start(captured, storage)); });
  call.selector = captured.selector;
  graph.launch(stream);
  graph.launch(stream);
  must(cccl_synchronize(stream));
  storage.check_guards();
}

Array contents(const Range& range) {
  Array array(range.descriptor.value_type, 0);
  array.bytes = range.read();
  return array;
}

// The keys or the items of one run of a sort.
class Column {
 public:
  Column(const char* name, Flow& flow, Array input, bool plain, bool may_share, Random& random)
      : name_(name),
        flow_(flow),
        input_(std::move(input)),
        placement_(flow.prepare(input_.bytes, input_.size(), plain, may_share, random)),
        before_(contents(flow.out)) {}

  [[nodiscard]] std::string faults(const Call& call, const std::vector<uint32_t>& order,
                                   const Segments& segments) const {
    const Array sorted = converted(gathered(input_, order), before_.type);
    const bool is_in_input = call.selector == 0;
    const Array expected = overlaid(is_in_input ? input_ : before_, sorted, segments);
    std::string wrong =
        difference_in_segments(contents(is_in_input ? flow_.in : flow_.out), expected, segments);
    if (wrong.empty() && call.may_overwrite) {
      // The other side is scratch, but only inside the segments.
      const Array other = contents(is_in_input ? flow_.out : flow_.in);
      wrong = difference_in_segments(
          other, overlaid(is_in_input ? before_ : input_, other, segments), segments);
      if (!wrong.empty()) wrong = "on the scratch side, " + wrong;
    } else if (wrong.empty()) {
      wrong = flow_.faults(expected.bytes);
    }
    return wrong.empty() ? "" : fill_in("$0 ($1): $2", {name_, placement_, wrong});
  }

 private:
  const char* name_;
  Flow& flow_;
  Array input_;
  std::string placement_;
  Array before_;
};

}  // namespace

void sweep(const Layouts& layouts, const std::function<std::string(const Layout&, size_t)>& run) {
  int failures = 0;
  for (size_t i = 0; i < layouts.size() && failures < 5; ++i) {
    INFO("layout " << i << " of " << layouts.size() << ": " << layouts[i].name
                   << ", n = " << layouts[i].n);
    const Deadline deadline;
    std::string wrong;
    try {
      wrong = run(layouts[i], i);
    } catch (const std::runtime_error& error) {
      wrong = error.what();
    }
    if (wrong.empty()) {
      SUCCEED();
    } else {
      FAIL_CHECK(wrong);
      ++failures;
    }
  }
}

void check_segmented_fold(Target target, Algorithm algorithm, const Fold& fold,
                          const Layouts& layouts, const SegmentSetup& setup) {
  INFO(builder_of(algorithm) << ", " << fold.name << ", " << name_of(fold.in) << " -> "
                             << name_of(fold.accumulator) << " -> " << name_of(fold.out) << ", "
                             << describe(setup));
  Random random(fold.in.size * 100 + static_cast<size_t>(algorithm));
  size_t largest = 0;
  for (const Layout& layout : layouts) largest = std::max(largest, layout.n);
  const Array pool = fold.generate(fold.in, largest, random);
  const Array init = fold.generate(fold.accumulator, 1, random);

  Flow flow(target, fold.in, fold.out, setup.data);
  Offsets offsets(target, setup);
  Call call = call_for(target, algorithm, setup.data);
  offsets.describe({}, call);
  call.in = flow.in.descriptor;
  call.out = flow.out.descriptor;
  call.op = fold.op;
  call.init = cccl_make_value(init[0], fold.accumulator);
  const Build build(call);

  const bool reduces = is_reduce(algorithm);
  const Algorithms all_forms = forms_of(algorithm);
  sweep(layouts, [&](const Layout& layout, size_t turn) -> std::string {
    Algorithms forms = all_forms;
    if (reduces && layout.has_empty_segment()) forms.pop_back();  // which has no init
    if (layout.n * fold.in.size > (target == Target::gpu ? 4'000'000 : 8000)) {
      forms = {forms[(turn + fold.in.size) % forms.size()]};
    }
    const Segments segments = layout.segments();
    Array input(fold.in, 0);
    const ByteView part = pool.slice(0, layout.n);
    input.bytes.assign(part.begin(), part.end());
    const Array operands = converted(input, fold.accumulator);
    offsets.describe(layout, call);
    for (const Algorithm form : forms) {
      const std::string placement =
          flow.prepare(input.bytes, reduces ? segments.size() : layout.n, random.below(2) == 0,
                       !reduces && !setup.is_captured, random);
      INFO(run_function(form) << ", " << placement);
      const Array before = contents(flow.out);
      call.algorithm = form;
      call.in = flow.in.descriptor;
      call.out = flow.out.descriptor;
      run(build, call, setup);

      const uint8_t* first = init_kind_of(form) == CCCL_NO_INIT ? nullptr : init[0];
      Array expected = converted(
          reference::fold_segments(form, operands, segments, first, fold.combine), fold.out);
      if (!reduces) expected = overlaid(before, expected, segments);
      std::string wrong = flow.faults(expected.bytes);
      if (wrong.empty()) continue;
      const std::string placed =
          difference_in_segments(contents(flow.out), expected, segments, reduces);
      return fill_in("$0, $1:\n$2",
                     {run_function(form), placement, placed.empty() ? wrong : placed});
    }
    return "";
  });
}

Sort image_sort(cccl_sort_order_t order, cccl_type_enum key, int begin_bit, int end_bit) {
  Sort sort = builtin_sort(order == CCCL_ASCENDING ? CCCL_LESS : CCCL_GREATER, key);
  sort.name = order == CCCL_ASCENDING ? "ascending image" : "descending image";
  const size_t size = sort.key.size;
  const uint64_t sign = uint64_t{1} << (8 * size - 1);
  const auto below = [](int bit) { return bit == 64 ? ~uint64_t{0} : (uint64_t{1} << bit) - 1; };
  const uint64_t mask = (sign | (sign - 1)) & below(end_bit) & ~below(begin_bit);
  sort.rank = [=, floats = is_float(key)](const uint8_t* element) {
    uint64_t bits = 0;
    std::memcpy(&bits, element, size);
    if (floats) {
      if (bits == sign) bits = 0;
      bits = (bits & sign) != 0 ? ~bits : bits ^ sign;
    } else if (key <= CCCL_INT64) {
      bits ^= sign;
    }
    const Number image = bits & mask;
    return order == CCCL_ASCENDING ? image : -image;
  };
  return sort;
}

struct SegmentSorter::State {
  State(Target target, Algorithm algorithm, Sort what, const SegmentSetup& how)
      : sort(std::move(what)),
        setup(how),
        keys(target, sort.key, sort.out_key, setup.data),
        offsets(target, setup),
        call(call_for(target, algorithm, setup.data)),
        build(algorithm) {
    if (sort.item) items.emplace(target, *sort.item, *sort.out_item, setup.data);
    call.op = sort.op;
    call.order = sort.op.type == CCCL_GREATER ? CCCL_DESCENDING : CCCL_ASCENDING;
    call.end_bit = static_cast<int>(8 * sort.key.size);
    describe_data({});
    must(try_build(&build.result, call));
  }

  void describe_data(const Layout& layout) {
    const cccl_iterator_t none = cccl_make_pointer(nullptr, type(CCCL_FLOAT32));
    call.in = keys.in.descriptor;
    call.out = keys.out.descriptor;
    call.in_items = items ? items->in.descriptor : none;
    call.out_items = items ? items->out.descriptor : none;
    offsets.describe(layout, call);
  }

  std::string faults(const Layout& layout, Keys pattern) {
    const bool by_image = operator_arguments(call.algorithm).empty();
    const bool may_share = !by_image && !setup.is_captured;
    const bool plain = random.below(2) == 0;
    Array key_input = make_keys(sort, pattern, layout.n, random);
    std::vector<Number> ranks(layout.n);
    for (size_t i = 0; i < layout.n; ++i) ranks[i] = sort.rank(key_input[i]);
    const Column key_column("keys", keys, std::move(key_input), plain, may_share, random);
    std::optional<Column> item_column;
    if (items) {
      item_column.emplace("the keys are right; values", *items,
                          random_array(*sort.item, layout.n, random), plain, may_share, random);
    }
    describe_data(layout);
    call.may_overwrite =
        by_image && !setup.is_captured && setup.data.in == Access::pointer && random.below(2) == 0;
    call.selector = -1;
    run(build, call, setup);

    const std::string how =
        fill_in("$0 keys$1, selector $2",
                {name_of(pattern), call.may_overwrite ? ", overwriting" : "", call.selector});
    if (by_image && call.selector != 1 && !(call.may_overwrite && call.selector == 0)) {
      return how + ", which is wrong";
    }
    const Segments segments = layout.segments();
    const std::vector<uint32_t> order = reference::sort_segments(ranks, segments);
    std::string wrong = key_column.faults(call, order, segments);
    if (wrong.empty() && item_column) wrong = item_column->faults(call, order, segments);
    return wrong.empty() ? "" : how + '\n' + wrong;
  }

  Sort sort;
  SegmentSetup setup;
  Flow keys;
  std::optional<Flow> items;
  Offsets offsets;
  Call call;
  Build build;
  Random random{1};
};

SegmentSorter::SegmentSorter(Target target, Algorithm algorithm, Sort sort,
                             const SegmentSetup& setup)
    : state_(std::make_unique<State>(target, algorithm, std::move(sort), setup)) {}

SegmentSorter::~SegmentSorter() = default;

void SegmentSorter::check(const Layouts& layouts) {
  using enum Keys;
  const cccl_type_info key = state_->sort.key;
  // Conversions need not keep a NaN's payload, and a struct has no special values.
  const Keys odd =
      key.type == CCCL_STORAGE || key.type != state_->sort.out_key.type ? random : special;
  check(layouts, {random, few_values, random, odd, random, random, all_equal});
}

void SegmentSorter::check(const Layouts& layouts, const std::vector<Keys>& patterns) {
  const Sort& sort = state_->sort;
  const Call& call = state_->call;
  INFO(run_function(call.algorithm)
       << " by " << sort.name << ", keys " << name_of(sort.key) << " -> " << name_of(sort.out_key)
       << ", values " << (sort.item ? name_of(*sort.item) : "none") << ", "
       << describe(state_->setup) << ", bits " << call.begin_bit << " to " << call.end_bit);
  sweep(layouts, [&](const Layout& layout, size_t turn) {
    return state_->faults(layout, patterns[turn % patterns.size()]);
  });
}

void SegmentSorter::set_bits(int begin, int end) {
  state_->call.begin_bit = begin;
  state_->call.end_bit = end;
  state_->sort.rank = image_sort(state_->call.order, state_->sort.key.type, begin, end).rank;
}

void check_segmented_fold(Target target, Algorithm algorithm, const Fold& fold, const Scale& scale,
                          const SegmentSetup& setup) {
  check_segmented_fold(target, algorithm, fold, layouts_for(algorithm, scale), setup);
}

void check_segmented_sort(Target target, Algorithm algorithm, const Sort& sort, const Scale& scale,
                          const SegmentSetup& setup) {
  SegmentSorter(target, algorithm, sort, setup).check(layouts_for(algorithm, scale));
}

Layouts whole_arrays(const Sizes& sizes) {
  Layouts layouts;
  for (const size_t n : sizes) layouts.push_back(Layout::of_lengths("a whole array", {n}));
  return layouts;
}

}  // namespace cccl_test
