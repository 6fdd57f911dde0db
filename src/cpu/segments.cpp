#include "cpu/segments.hpp"

#include <array>
#include <mutex>
#include <vector>

#include "cpu/exceptions.hpp"
#include "cpu/pages.hpp"

namespace cccl_c::cpu {
namespace {

using cccl_rt::ceil_div;

constexpr uint64_t kSegmentsInBatch = 1024;
constexpr uint64_t kBatchesInRound = 2048;
constexpr uint64_t kTaskBytes = 256 << 10;
constexpr uint64_t kMostTasks = 1024;  // that longer segments are cut into
// Starting a segment takes about as long as this many elements.
constexpr uint64_t kSegmentCost = 16;
// A segment gets all threads if it holds more than one of this many shares of the work.
constexpr uint64_t kShares = 32;

bool gets_all_threads(uint64_t length, uint64_t total, uint64_t element_size) {
  return length > total / kShares && length * element_size > kTaskBytes;
}

// Segments that offsets give. They are taken in batches: one with little work is done as soon as it
// is read, and the others wait until the size of the whole round is known.
class Offsets {
 public:
  Offsets(const Code& code, const Call& call, const SegmentWork& work, TaskGroup& tasks)
      : code_(code),
        call_(call),
        work_(work),
        tasks_(tasks),
        starts_(code, call, code.spec.description->offsets),
        ends_(code, call, code.spec.description->offsets + 1) {}

  void run() {
    const Parts rounds{call_.shape.count, kSegmentsInBatch * kBatchesInRound};
    for (uint64_t round = 0; round < rounds.count(); ++round) {
      run_round(rounds.begin(round), {rounds.size(round), kSegmentsInBatch});
    }
  }

 private:
  static constexpr uint64_t kBad = UINT64_MAX;

  // Negative offsets are taken for very large ones.
  struct Batch {
    uint64_t first;
    uint64_t count;
    const uint64_t* starts;
    const uint64_t* ends;
    std::array<Buffer<kSegmentsInBatch * sizeof(uint64_t)>, 2> buffers;

    [[nodiscard]] uint64_t length(uint64_t i) const {
      return std::max(starts[i], ends[i]) - starts[i];
    }
  };

  void run_round(uint64_t first, Parts batches) {
    TileFrame frame;
    // The elements of each batch.
    auto& waiting = frame.make<std::array<uint64_t, kBatchesInRound>>();
    const uint64_t mean = call_.shape.is_open ? rt::kShortLine : call_.n / call_.shape.count;
    set_job_size(batches.n * (mean + kSegmentCost));
    tasks_.for_each(batches.count(), [&](uint64_t i) {
      TileFrame inner;
      auto& batch = inner.make<Batch>();
      read(first + batches.begin(i), batches.size(i), batch);
      waiting[i] = measure(batch);
      if (waiting[i] > kTaskBytes / work_.element_size) return;
      visit(batch);
      waiting[i] = 0;
    });

    const auto segments_of = [&](uint64_t i) {
      return rt::Range{first + batches.begin(i), first + batches.end(i)};
    };
    uint64_t total = 0;
    for (uint64_t i = 0; i < batches.count(); ++i) {
      // Only now, so that the first bad segment is named whichever thread was quicker.
      if (waiting[i] == kBad) {
        tasks_.once([&] { check_and_visit(segments_of(i)); });
      } else {
        total += waiting[i];
      }
    }
    const uint64_t target = std::max(kTaskBytes / work_.element_size, total / kMostTasks);
    std::vector<rt::Range> jobs;
    std::vector<Segment> longest;
    for (uint64_t i = 0; i < batches.count(); ++i) {
      if (waiting[i] == 0 || waiting[i] == kBad) continue;
      if (waiting[i] <= target) {
        jobs.push_back(segments_of(i));
      } else {
        cut(segments_of(i), target, total, jobs, longest);
      }
    }
    set_job_size(total);
    tasks_.for_each(jobs.size(), [&](uint64_t job) { check_and_visit(jobs[job]); });
    for (const Segment& segment : longest) {
      set_job_size(segment.length);
      work_.on_segment(segment, tasks_);
    }
  }

  // Makes jobs of about `target` elements, and sets the longest segments aside.
  void cut(rt::Range segments, uint64_t target, uint64_t total, std::vector<rt::Range>& jobs,
           std::vector<Segment>& longest) {
    TileFrame frame;
    auto& batch = frame.make<Batch>();
    tasks_.once([&] { read_checked(segments, batch); });
    uint64_t size = 0;
    const auto end_job = [&](uint64_t end, uint64_t next) {
      if (end != segments.begin) jobs.push_back({segments.begin, end});
      segments.begin = next;
      size = 0;
    };
    for (uint64_t i = 0, index = batch.first; i < batch.count; ++i, ++index) {
      if (gets_all_threads(batch.length(i), total, work_.element_size)) {
        longest.push_back({index, batch.starts[i], batch.length(i)});
        end_job(index, index + 1);
      } else if (size += batch.length(i); size >= target) {
        end_job(index + 1, index + 1);
      }
    }
    end_job(segments.end, segments.end);
  }

  void set_job_size(uint64_t elements) {
    tasks_.set_job_size(std::min(elements, limits::kItems) * work_.element_size *
                        work_.relative_cost);
  }

  void read(uint64_t first, uint64_t count, Batch& batch) const {
    batch.first = first;
    batch.count = count;
    batch.starts = reinterpret_cast<uint64_t*>(starts_.view(first, count, batch.buffers[0].data));
    batch.ends = reinterpret_cast<uint64_t*>(ends_.view(first, count, batch.buffers[1].data));
  }

  // The number of elements, or kBad.
  uint64_t measure(const Batch& batch) {
    uint64_t furthest = 0;
    uint64_t total = 0;
    bool has_empty = false;
    for (uint64_t i = 0; i < batch.count; ++i) {
      furthest = std::max(furthest, std::max(batch.starts[i], batch.ends[i]));
      total += batch.length(i);
      has_empty |= batch.length(i) == 0;
    }
    if (has_empty && work_.refuses_empty) return kBad;
    const uint64_t limit = limit_up_to(furthest);
    if (furthest <= limit) return total;
    for (uint64_t i = 0; i < batch.count; ++i) {
      if (is_outside(batch, i, limit)) return kBad;
    }
    return total;
  }

  static bool is_outside(const Batch& batch, uint64_t i, uint64_t limit) {
    const uint64_t furthest = std::max(batch.starts[i], batch.ends[i]);
    return furthest > limit && (limit != 0 || batch.length(i) != 0 || furthest > INT64_MAX);
  }

  // The input's length, or any number from `wanted` up to that. Only the system knows where an open
  // input ends, so it is asked before any page is read.
  uint64_t limit_up_to(uint64_t wanted) {
    const Iterator& input = code_.spec.iterators.front();
    const uint64_t limit = call_.limits.front();
    if (!call_.shape.is_open || input.custom) return limit;
    const uint64_t needed = std::min(wanted, limit) * input.value.size;
    const std::lock_guard lock(mutex_);
    if (readable_bytes_ < needed) {
      const void* rest = element(call_.iterators.front(), readable_bytes_, 1);
      readable_bytes_ += readable_bytes(rest, needed - readable_bytes_);
    }
    return std::min(limit, readable_bytes_ / input.value.size);
  }

  // An iterator may answer differently each time, so each reading is checked.
  void read_checked(rt::Range segments, Batch& batch) {
    read(segments.begin, segments.end - segments.begin, batch);
    if (measure(batch) != kBad) return;
    for (uint64_t i = 0; i < batch.count; ++i) {
      const uint64_t limit = limit_up_to(std::max(batch.starts[i], batch.ends[i]));
      const bool is_bad = is_outside(batch, i, limit);
      if (!is_bad && (batch.length(i) != 0 || !work_.refuses_empty)) continue;
      fail_task({.what = describe(is_bad ? cccl_rt::Fault::offsets : cccl_rt::Fault::empty_segment),
                 .numbers = {limit, call_.shape.is_open},
                 .witness = {.position = {batch.first + i, batch.starts[i], batch.ends[i]}}});
    }
  }

  void check_and_visit(rt::Range segments) {
    TileFrame frame;
    auto& batch = frame.make<Batch>();
    read_checked(segments, batch);
    visit(batch);
  }

  void visit(const Batch& batch) const {
    TaskGroup nested = TaskGroup::nested(code_);
    TileFrame frame;
    auto& ends = frame.make<std::array<uint32_t, kSegmentsInBatch>>();
    const uint64_t room = work_.room;
    const uint64_t longest = work_.longest_short;
    for (uint64_t i = 0; i < batch.count;) {
      const uint64_t first = i;
      const uint64_t stop = std::min(batch.count, first + room);
      uint64_t begin = 0;
      uint64_t size = 0;
      for (; i < stop; ++i) {
        const uint64_t length = batch.length(i);
        if (length > longest || size + length > room) break;
        if (batch.starts[i] != begin + size && length != 0) {
          if (size != 0) break;
          begin = batch.starts[i];
        }
        ends[i] = size += length;
      }
      if (i != first) {
        work_.on_stretch({batch.first + first, begin, {&ends[first], i - first, 1}});
      } else {
        work_.on_segment({batch.first + i, batch.starts[i], batch.length(i)}, nested);
        ++i;
      }
    }
  }

  const Code& code_;
  const Call& call_;
  const SegmentWork& work_;
  TaskGroup& tasks_;
  Port starts_;
  Port ends_;
  std::mutex mutex_;
  uint64_t readable_bytes_ = 0;  // of an open input, as far as is known
};

// A slab is the `inner` segments that share an outer index.
void visit_short_slabs(const Shape& shape, const SegmentWork& work, TaskGroup& tasks) {
  const uint64_t slab = shape.length * shape.inner;
  const uint64_t weight = std::max<uint64_t>(slab, 1);
  const uint64_t in_stretch = std::min(kSegmentsInBatch, work.room / weight);
  TileFrame frame;
  auto& ends = frame.make<std::array<uint32_t, kSegmentsInBatch>>();
  for (uint64_t i = 0; i < std::min(in_stretch, shape.outer()); ++i) {
    ends[i] = (i + 1) * shape.length;
  }
  const uint64_t stretch_cost = in_stretch * weight * work.element_size * work.relative_cost;
  const Parts parts{shape.outer(), in_stretch * ceil_div(kTaskBytes, stretch_cost)};
  tasks.for_each(parts.count(), [&](uint64_t part) {
    for (uint64_t first = parts.begin(part); first < parts.end(part); first += in_stretch) {
      const uint64_t count = std::min(in_stretch, parts.n - first);
      work.on_stretch({first * shape.inner, first * slab, {ends.data(), count, shape.inner}});
    }
  });
}

// Each slab is cut into strips of columns, which are walked row by row.
void visit_strips(const Code& code, const Shape& shape, const SegmentWork& work, TaskGroup& tasks) {
  const uint64_t widest = sizeof(Value) / work.element_size;
  const Parts columns{shape.inner, ceil_div(shape.inner, ceil_div(shape.inner, widest))};
  const uint64_t in_slab = columns.count();
  const uint64_t count = shape.outer() * in_slab;
  const uint64_t size = shape.length * columns.length;
  const auto visit = [&](uint64_t first, uint64_t end, TaskGroup& group) {
    for (uint64_t i = first, slab = i / in_slab, strip = i % in_slab; i < end; ++i) {
      const uint64_t column = columns.begin(strip);
      work.on_segment({slab * shape.inner + column, slab * shape.length * shape.inner + column,
                       shape.length, columns.size(strip), shape.inner},
                      group);
      if (++strip == in_slab) {
        strip = 0;
        ++slab;
      }
    }
  };
  const uint64_t cost = size * work.element_size * work.relative_cost;
  if (gets_all_threads(size, size * count, work.element_size)) {
    tasks.set_job_size(cost);
    return visit(0, count, tasks);
  }
  const Parts parts{count, ceil_div(kTaskBytes, cost)};
  tasks.for_each(parts.count(), [&](uint64_t part) {
    TaskGroup nested = TaskGroup::nested(code);
    visit(parts.begin(part), parts.end(part), nested);
  });
}

}  // namespace

void for_each_segment(const Code& code, const Call& call, const SegmentWork& work,
                      TaskGroup& tasks) {
  if (!has_offsets(code.spec)) {
    return for_each_segment(code, call.shape, work, tasks);
  }
  Offsets(code, call, work, tasks).run();
}

void for_each_segment(const Code& code, const Shape& shape, const SegmentWork& work,
                      TaskGroup& tasks) {
  if (shape.count == 0) return;
  tasks.set_job_size(shape.count * (shape.length + kSegmentCost) * work.element_size *
                     work.relative_cost);
  const uint64_t most_in_slab = shape.inner == 1
                                    ? work.longest_short
                                    : std::min<uint64_t>(work.longest_short, rt::kShortLine);
  if (shape.length <= 1) {  // columns then lie as rows do
    visit_short_slabs({.count = shape.count, .length = shape.length}, work, tasks);
  } else if (shape.length * shape.inner <= most_in_slab) {
    visit_short_slabs(shape, work, tasks);
  } else {
    visit_strips(code, shape, work, tasks);
  }
}

}  // namespace cccl_c::cpu
