// Folds for one target, with the same bits as SerialFold's and LineFold's. Part of targets.cpp.

using cccl_rt::Builtin;

// For the kinds whose operands may be taken in any order.
template <Builtin kind, class T>
class LaneFold {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  using Op = cccl_rt::BuiltinFold<kind, T>;
  static constexpr D d{};
  static constexpr uint64_t kLanes = hn::MaxLanes(d);
  static constexpr uint64_t kStep = 4 * kLanes;

  static HWY_INLINE V combine(V a, V b) {
    if constexpr (kind == Builtin::plus) {
      return hn::Add(a, b);
    } else {
      return kind == Builtin::minimum ? hn::Min(a, b) : hn::Max(a, b);
    }
  }

  // Of NaNs or of zeros, the first is selected. There must be one, and a whole vector of values.
  static T first_special(const T* values, uint64_t count, bool is_nan) {
    for (uint64_t i = 0;; i += kLanes) {
      const T* at = values + std::min(i, count - kLanes);
      const V some = hn::LoadU(d, at);
      const intptr_t lane =
          hn::FindFirstTrue(d, is_nan ? hn::IsNaN(some) : hn::Eq(some, hn::Zero(d)));
      if (lane >= 0 || i + kLanes >= count) return at[std::max<intptr_t>(lane, 0)];
    }
  }

 public:
  static void reduce(const void* /*state*/, const void* data, cccl_rt::u64 count, void* result) {
    const auto* values = static_cast<const T*>(data);
    T& total = *static_cast<T*>(result);
    Op op;
    if (count < kLanes) {
      total = rt::SerialFold<Op, T>::in_sequence(op, values, count);
      return;
    }
    // The ends are taken apart, so that no load in between straddles two cache lines.
    uint64_t i = kLanes - reinterpret_cast<uintptr_t>(values) / sizeof(T) % kLanes;
    const uint64_t tail = (count - i) % kLanes;
    V a = hn::LoadU(d, values);
    V b = hn::LoadU(d, values + count - kLanes);
    V c = a;
    V e = a;
    if constexpr (kind == Builtin::plus) {
      a = hn::IfThenElseZero(hn::FirstN(d, i), a);
      b = hn::IfThenZeroElse(hn::FirstN(d, kLanes - tail), b);
      c = e = hn::Zero(d);
    }
    auto nans = hn::MaskFalse(d);
    const auto note_nans = [&]([[maybe_unused]] V x, [[maybe_unused]] V y) HWY_ATTR {
      if constexpr (hwy::IsFloat<T>()) nans = hn::Or(nans, hn::IsEitherNaN(x, y));
    };
    const auto take_two = [&](V& first, V& second, const T* at) HWY_ATTR {
      const V x = hn::LoadU(d, at);
      const V y = hn::LoadU(d, at + kLanes);
      note_nans(x, y);
      first = combine(first, x);
      second = combine(second, y);
    };
    note_nans(a, b);
    for (; i + kStep <= count; i += kStep) {
      take_two(a, b, values + i);
      take_two(c, e, values + i + 2 * kLanes);
    }
    for (; i + kLanes <= count; i += kLanes) {
      const V x = hn::LoadU(d, values + i);
      note_nans(x, x);
      a = combine(a, x);
    }
    a = combine(combine(a, b), combine(c, e));
    if constexpr (kind == Builtin::plus) {
      total = hn::ReduceSum(d, a);
    } else {
      T best = kind == Builtin::minimum ? hn::ReduceMin(d, a) : hn::ReduceMax(d, a);
      if constexpr (hwy::IsFloat<T>()) {
        const bool has_nan = !hn::AllFalse(d, nans);
        if (has_nan || best == 0) best = first_special(values, count, has_nan);
      }
      total = best;
    }
  }
};

// For unsigned integers.
template <class T>
struct PrefixSum {
  using D = hn::CappedTag<T, 32 / sizeof(T)>;
  using V = hn::Vec<D>;
  static constexpr D d{};
  static constexpr uint64_t kLanes = hn::MaxLanes(d);
  static constexpr int kInBlock = 16 / sizeof(T);

  template <int shift = 1>
  static HWY_INLINE V scan_lanes(V v) {
    if constexpr (shift < kInBlock) {
      return scan_lanes<2 * shift>(hn::Add(v, hn::ShiftLeftLanes<shift>(d, v)));
    } else if constexpr (kLanes > kInBlock) {
      return hn::Add(v, hn::ConcatLowerLower(d, hn::Broadcast<kInBlock - 1>(v), hn::Zero(d)));
    } else {
      return v;
    }
  }

  static void scan(const void* /*state*/, const void* values, cccl_rt::u64 count, void* results) {
    const auto* in = static_cast<const T*>(values);
    auto* out = static_cast<T*>(results);
    V before = hn::Zero(d);
    uint64_t i = 0;
#pragma GCC unroll 2
    for (; i + kLanes <= count; i += kLanes) {
      rt::fetch_ahead(in + i);
      rt::fetch_ahead(out + i);
      const V sums = scan_lanes(hn::LoadU(d, in + i));
      hn::StoreU(hn::Add(before, sums), d, out + i);
      before = hn::Add(before, hn::BroadcastLane<kLanes - 1>(sums));
    }
    for (T sum = hn::GetLane(before); i < count; ++i) out[i] = sum += in[i];
  }

  static void prepend(const void* /*state*/, const void* left, void* values, cccl_rt::u64 count) {
    const T before = *static_cast<const T*>(left);
    auto* data = static_cast<T*>(values);
    uint64_t i = 0;
#pragma GCC unroll 2
    for (; i + kLanes <= count; i += kLanes) {
      hn::StoreU(hn::Add(hn::Set(d, before), hn::LoadU(d, data + i)), d, data + i);
    }
    for (; i < count; ++i) data[i] += before;
  }
};

// SegmentSteps::combine, which works down columns.
template <Builtin kind, class T>
class ColumnFold {
  template <class V>
  static HWY_INLINE V combine_lanes(V left, V right) {
    if constexpr (kind == Builtin::plus) {
      return hn::Add(left, right);
    } else if constexpr (hwy::IsFloat<T>()) {
      const auto stays = kind == Builtin::minimum ? hn::Le(left, right) : hn::Ge(left, right);
      return hn::IfThenElse(hn::Or(stays, hn::IsNaN(left)), left, right);
    } else {
      return kind == Builtin::minimum ? hn::Min(left, right) : hn::Max(left, right);
    }
  }

  // From column `i` on, in whole vectors. Gives the first column that is left.
  template <class D>
  static HWY_INLINE uint64_t combine_row(D d, const T* left, const T* right, T* out, uint64_t i,
                                         uint64_t width) {
    for (; i + hn::MaxLanes(d) <= width; i += hn::MaxLanes(d)) {
      hn::StoreU(combine_lanes(hn::LoadU(d, left + i), hn::LoadU(d, right + i)), d, out + i);
    }
    return i;
  }

 public:
  static void combine(const void* /*state*/, rt::Strided left, rt::Strided right,
                      rt::Strided results, cccl_rt::u64 rows, cccl_rt::u64 width) {
    for (uint64_t row = 0; row < rows; ++row) {
      const T* first = static_cast<const T*>(left.data) + row * left.stride;
      const T* second = static_cast<const T*>(right.data) + row * right.stride;
      T* out = static_cast<T*>(results.data) + row * results.stride;
      uint64_t i = combine_row(hn::ScalableTag<T>(), first, second, out, 0, width);
      i = combine_row(hn::Full128<T>(), first, second, out, i, width);
      for (; i < width; ++i) out[i] = cccl_rt::BuiltinFold<kind, T>()(first[i], second[i]);
    }
  }
};

template <Builtin kind, class T>
void improve_reductions(rt::FoldSteps& steps, rt::SegmentSteps& segment_steps) {
  steps.reduce = LaneFold<kind, T>::reduce;
  segment_steps.combine = ColumnFold<kind, T>::combine;
}

template <class T>
void improve_fold_of(cccl_op_kind_t kind, rt::FoldSteps& steps, rt::SegmentSteps& segment_steps) {
  if (kind == CCCL_MINIMUM) improve_reductions<Builtin::minimum, T>(steps, segment_steps);
  if (kind == CCCL_MAXIMUM) improve_reductions<Builtin::maximum, T>(steps, segment_steps);
  // The order of a float sum is fixed, and leaves wider vectors nothing more to do at once.
  if constexpr (!hwy::IsFloat<T>()) {
    using U = hwy::MakeUnsigned<T>;
    if (kind != CCCL_PLUS) return;
    improve_reductions<Builtin::plus, U>(steps, segment_steps);
    steps.scan = PrefixSum<U>::scan;
    steps.prepend = PrefixSum<U>::prepend;
  }
}

void improve_fold(cccl_op_kind_t kind, cccl_type_enum type, rt::FoldSteps& steps,
                  rt::SegmentSteps& segment_steps) {
  switch (type) {
    case CCCL_INT8: return improve_fold_of<int8_t>(kind, steps, segment_steps);
    case CCCL_INT16: return improve_fold_of<int16_t>(kind, steps, segment_steps);
    case CCCL_INT32: return improve_fold_of<int32_t>(kind, steps, segment_steps);
    case CCCL_INT64: return improve_fold_of<int64_t>(kind, steps, segment_steps);
    case CCCL_UINT8: return improve_fold_of<uint8_t>(kind, steps, segment_steps);
    case CCCL_UINT16: return improve_fold_of<uint16_t>(kind, steps, segment_steps);
    case CCCL_UINT32: return improve_fold_of<uint32_t>(kind, steps, segment_steps);
    case CCCL_UINT64: return improve_fold_of<uint64_t>(kind, steps, segment_steps);
    case CCCL_FLOAT32: return improve_fold_of<float>(kind, steps, segment_steps);
    case CCCL_FLOAT64: return improve_fold_of<double>(kind, steps, segment_steps);
    default: return;
  }
}
