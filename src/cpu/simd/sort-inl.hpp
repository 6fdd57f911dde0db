// SortSteps for one target. Part of targets.cpp.

// Vectors compare signed numbers, so a rank is held with its top bit flipped.
template <class T>
class Sort {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  static constexpr D d{};
  static constexpr uint64_t kLanes = hn::MaxLanes(d);
  static constexpr uint64_t kTopBit = uint64_t{1} << (8 * sizeof(T) - 1);

  static HWY_INLINE V all(uint64_t bits) { return hn::Set(d, static_cast<T>(bits)); }

  struct Map {
    HWY_INLINE Map(const Ranking& ranking, uint64_t first)
        : flip(all(ranking.flip)),
          flip_negative(all(ranking.flip_negative)),
          offset(all(ranking.offset - first + kTopBit)) {}

    [[nodiscard]] HWY_INLINE V unfold(V bits) const {
      return hn::Xor(bits, hn::And(hn::BroadcastSignBit(bits), flip_negative));
    }
    [[nodiscard]] HWY_INLINE V rank(V key) const {
      return hn::Add(hn::Xor(unfold(key), flip), offset);
    }
    [[nodiscard]] HWY_INLINE V key(V rank) const {
      return unfold(hn::Xor(hn::Sub(rank, offset), flip));
    }

    V flip;
    V flip_negative;
    V offset;
  };

  // Counting from the first rank, one comparison tests both ends.
  struct Filter {
    HWY_INLINE Filter(const Ranking& ranking, Ranks ranks)
        : map(ranking, ranks.first), last(all(ranks.last - ranks.first + kTopBit)) {}

    [[nodiscard]] HWY_INLINE hn::Mask<D> rejects(V key) const {
      return hn::Gt(map.rank(key), last);
    }

    Map map;
    V last;
  };

  static uint64_t count(const void* data, uint64_t n, const Ranking& ranking, Ranks ranks) {
    const auto* keys = static_cast<const T*>(data);
    const Filter filter(ranking, ranks);
    uint64_t rejected = 0;
    uint64_t i = 0;
#pragma GCC unroll 2
    for (; i + kLanes <= n; i += kLanes) {
      rejected += hn::CountTrue(d, filter.rejects(hn::LoadU(d, keys + i)));
    }
    const auto rest = filter.rejects(hn::LoadN(d, keys + i, n - i));
    return n - rejected - hn::CountTrue(d, hn::And(rest, hn::FirstN(d, n - i)));
  }

  static uint64_t partition(const void* data, uint64_t n, const Ranking& ranking, Ranks ranks,
                            void* to, uint64_t room) {
    const auto* keys = static_cast<const T*>(data);
    const Filter filter(ranking, ranks);
    T* front = static_cast<T*>(to);
    // Whole vectors are stored at both ends of the room that is left.
#pragma GCC unroll 2
    for (; n >= kLanes && room >= 2 * kLanes; n -= kLanes, room -= kLanes, keys += kLanes) {
      // The caller's blocks go either way.
      rt::fetch_ahead(keys);
      __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(keys) - 4096));
      const V key = hn::LoadU(d, keys);
      const auto rejects = filter.rejects(key);
      const V kept = hn::CompressNot(key, rejects);
      hn::StoreU(kept, d, front);
      hn::StoreU(
          hn::CompressIsPartition<T>::value ? kept : hn::Reverse(d, hn::Compress(key, rejects)), d,
          front + room - kLanes);
      front += kLanes - hn::CountTrue(d, rejects);
    }
    for (; n != 0; --n, --room, ++keys) {
      front[0] = front[room - 1] = *keys;
      front += hn::AllFalse(d, filter.rejects(hn::Set(d, *keys))) ? 1 : 0;
    }
    return front - static_cast<T*>(to);
  }

  template <V (Map::*convert)(V) const>
  static void convert_all(T* keys, uint64_t n, const Ranking& ranking) {
    const bool is_identity = ranking.flip == kTopBit && ranking.flip_negative == 0;
    if (is_identity) return;
    const Map map(ranking, 0);
    uint64_t i = 0;
    for (; i + kLanes <= n; i += kLanes) {
      hn::StoreU((map.*convert)(hn::LoadU(d, keys + i)), d, keys + i);
    }
    hn::StoreN((map.*convert)(hn::LoadN(d, keys + i, n - i)), d, keys + i, n - i);
  }

  // VQSortStatic for integers, but that keeps its random state in a thread_local.
  static void quicksort(T* keys, size_t n, uint64_t* random_state) {
    namespace vq = hn::detail;
    constexpr size_t kLevelsBeforeHeapSort = 50;
    const vq::MakeTraits<T, hwy::SortAscending> traits;
    const hn::SortTag<T> tag;
    HWY_ALIGN T buffer[hwy::SortConstants::BufBytes<T, 1>(HWY_MAX_BYTES) / sizeof(T)];
    if (vq::HandleSpecialCases(tag, traits, keys, n, buffer)) return;
    vq::Recurse<vq::RecurseMode::kSort>(tag, traits, keys, n, buffer, random_state,
                                        kLevelsBeforeHeapSort);
  }

  // One instance of vqsort serves every type and direction, since each takes seconds to compile.
  static void sort(void* data, rt::Lines lines, const Ranking& ranking) {
    auto* keys = static_cast<T*>(data);
    const uint64_t n = lines.ends[lines.count - 1];
    convert_all<&Map::rank>(keys, n, ranking);
    uint64_t random_state[3] = {0x9E3779B97F4A7C15 * reinterpret_cast<uintptr_t>(keys),
                                0xBF58476D1CE4E5B9 * n, 1};
    for (uint64_t line = 0, begin = 0; line < lines.count; begin = lines.ends[line++]) {
      quicksort(keys + begin, lines.ends[line] - begin, random_state);
    }
    convert_all<&Map::key>(keys, n, ranking);
  }

 public:
  static constexpr SortSteps kSteps{count, partition, sort};
};
