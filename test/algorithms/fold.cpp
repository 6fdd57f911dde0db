#include "algorithms/fold.hpp"

namespace cccl_test {
namespace {

// Values whose running result keeps changing instead of sticking at 0 or at an extreme, and for
// which floats never round.
Array builtin_operands(cccl_op_kind_t kind, cccl_type_info type, size_t n, Random& random) {
  Array array = random_array(type, n, random);
  const bool floats = is_float(type.type);
  const bool is_bool = type.type == CCCL_BOOLEAN;
  const bool is_signed = floats || type.type <= CCCL_INT64;
  int budget = kind == CCCL_PLUS ? 200 : 10;  // of values that could make a short float round
  for (size_t i = 0; i < n; ++i) {
    const auto set = [&](Number value) { store(type.type, array[i], value); };
    // About `rate` in each order of magnitude of i.
    const auto rarely = [&](uint64_t rate) { return random.below(i + 8 * rate) < rate; };
    const auto sign = [&] { return is_signed && random.below(2) == 0 ? -1.0L : 1.0L; };
    const auto bit = [&] { return uint64_t{1} << random.below(8 * type.size); };
    if (kind == CCCL_BIT_XOR) break;
    if (is_bool || kind == CCCL_LOGICAL_AND || kind == CCCL_LOGICAL_OR) {
      const bool neutral = kind == CCCL_LOGICAL_AND || kind == CCCL_BIT_AND ||
                           kind == CCCL_MULTIPLIES || kind == CCCL_MINIMUM;
      const bool decides = i > 5000 && random.below(5000) == 0;
      set(neutral != decides ? sign() * (1 + random.below(100)) : 0);
    } else if (kind == CCCL_BIT_AND || kind == CCCL_BIT_OR) {
      const uint64_t bits = rarely(type.size) ? bit() : 0;
      set(kind == CCCL_BIT_AND ? ~bits : bits);
    } else if (kind == CCCL_MINIMUM || kind == CCCL_MAXIMUM) {
      if (floats) set(sign() * (1 + random.below(60000)));
    } else if (!floats) {
      if (kind == CCCL_MULTIPLIES) *array[i] |= 1;
    } else if (kind == CCCL_MULTIPLIES) {
      set(sign() * (rarely(1) && budget-- > 0 ? (random.below(2) == 0 ? 2 : 0.5L) : 1));
    } else if (type.size > 2) {
      set(static_cast<Number>(random.below(201)) - 100);
    } else {
      set(rarely(16) && budget-- > 0 ? sign() : 0);
    }
  }
  return array;
}

constexpr const char* kCompose = R"(
extern "C" __device__ void compose(const unsigned char* f, const unsigned char* g,
                                   unsigned char* result) {
  for (int i = 0; i + 1 < $0; i += 2) {
    result[i] = f[i] * g[i];
    result[i + 1] = f[i + 1] * g[i] + g[i + 1];
  }
  if ($0 % 2 != 0) {
    const int x = f[$0 - 1], y = g[$0 - 1];
    result[$0 - 1] = (x * y & 15) | ((x >> 4) * y + (y >> 4)) << 4;
  }
})";

void compose(size_t size, const uint8_t* f, const uint8_t* g, uint8_t* result) {
  for (size_t i = 0; i + 1 < size; i += 2) {
    result[i] = f[i] * g[i];
    result[i + 1] = f[i + 1] * g[i] + g[i + 1];
  }
  if (size % 2 != 0) {  // the last byte holds a map modulo 16
    const int x = f[size - 1];
    const int y = g[size - 1];
    result[size - 1] = (x * y & 15) | ((x >> 4) * y + (y >> 4)) << 4;
  }
}

Array random_maps(cccl_type_info type, size_t n, Random& random) {
  Array array = random_array(type, n, random);
  for (size_t i = 0; i < n; ++i) {
    for (size_t byte = 0; byte < type.size; byte += 2) array[i][byte] |= 1;
  }
  return array;
}

}  // namespace

Fold builtin_fold(cccl_op_kind_t kind, cccl_type_enum primitive) {
  const cccl_type_info element = type(primitive);
  return {name_of(kind),
          element,
          element,
          element,
          cccl_make_builtin_op(kind),
          builtin_twin(kind, primitive, primitive),
          std::bind_front(builtin_operands, kind)};
}

Fold affine_fold(cccl_type_info type, Code code) {
  return {code == Code::source ? "affine maps" : "affine maps in LTO-IR",
          type,
          type,
          type,
          make_op(code, "compose", fill_in(kCompose, {type.size})),
          std::bind_front(compose, type.size),
          random_maps};
}

Array running_values(const Fold& fold, const Array& input, const uint8_t* init) {
  const Array operands = converted(input, fold.accumulator);
  const size_t size = fold.accumulator.size;
  const size_t n = input.size();
  Array running(fold.accumulator, n + 1);
  if (init != nullptr) std::memcpy(running[0], init, size);
  for (size_t i = 0; i < n; ++i) {
    if (i == 0 && init == nullptr) {
      std::memcpy(running[1], operands[0], size);
    } else {
      fold.combine(running[i], operands[i], running[i + 1]);
    }
  }
  return converted(running, fold.out);
}

ByteView expected_output(const Array& running, Algorithm algorithm, size_t n) {
  if (algorithm == Algorithm::reduce) return running.slice(n, 1);
  return running.slice(is_exclusive(algorithm) ? 0 : 1, n);
}

void check_fold(Target target, Algorithm algorithm, const Fold& fold, const Sizes& sizes,
                const Setup& setup) {
  INFO(run_function(algorithm) << ", " << fold.name << ", " << name_of(fold.in) << " -> "
                               << name_of(fold.accumulator) << " -> " << name_of(fold.out) << ", "
                               << describe(setup));
  Random random(fold.in.size * 100 + static_cast<size_t>(algorithm));
  // Each size takes a prefix of one input, so one pass gives all the answers.
  const Array input = fold.generate(fold.in, sizes.back(), random);
  const Array init = fold.generate(fold.accumulator, 1, random);
  const Array running =
      running_values(fold, input, init_kind_of(algorithm) == CCCL_NO_INIT ? nullptr : init[0]);

  Flow flow(target, fold.in, fold.out, setup);
  const Buffer future_init(target, init.bytes, fold.accumulator.alignment);
  Call call = call_for(target, algorithm, setup);
  call.in = flow.in.descriptor;
  call.out = flow.out.descriptor;
  call.op = fold.op;
  call.init = cccl_make_value(init[0], fold.accumulator);
  call.future_init = cccl_make_pointer(future_init.data(), fold.accumulator);
  const Build build(call);

  const bool scans = algorithm != Algorithm::reduce;
  sweep(sizes, random, [&](size_t n, bool plain) {
    const std::string layout = flow.prepare(input.slice(0, n), scans ? n : 1, plain, scans, random);
    INFO(layout);
    call.in = flow.in.descriptor;
    call.out = flow.out.descriptor;
    call.n = n;
    build.run(call);
    const std::string wrong = flow.faults(expected_output(running, algorithm, n));
    return wrong.empty() ? "" : layout + ": " + wrong;
  });
}

void check_reduce_and_scan(Target target, size_t turn, const Fold& fold, const Sizes& sizes,
                           const Setup& setup) {
  check_fold(target, Algorithm::reduce, fold, sizes, setup);
  check_fold(target, kScans[turn % kScans.size()], fold, sizes, setup);
}

}  // namespace cccl_test
