#include "lifecycle/failures.hpp"

#include <algorithm>
#include <atomic>

#include "cuda/context.hpp"
#include "error/thread.hpp"

namespace cccl_c::deferred {
namespace {

constexpr uint64_t kHostBit = uint64_t{1} << 63;

bool same_runs(const Source& a, const Source& b) {
  return a.stream == b.stream && a.capture == b.capture && !a.build.owner_before(b.build) &&
         !b.build.owner_before(a.build);
}

template <class Predicate>
bool any_id(const Query& query, Predicate matches) {
  return matches(query.stream) || std::ranges::any_of(query.on_other_devices, matches) ||
         (cuda::is_default_stream(query.handle) && matches(host_stream_id(query.handle)));
}

Error dropped_failure(const char* what) {
  return Error(CCCL_ERROR_OPERATOR_FAILED,
               "an earlier run {} may have failed: more than {} failures went unreported, and the "
               "oldest were dropped",
               what, Failures::kMostKept)
      .hint("discard its output, and call cccl_synchronize before destroying a stream");
}

}  // namespace

uint64_t this_thread_id() noexcept {
  static constinit std::atomic<uint64_t> last = 0;
  uint64_t& id = this_thread().id;
  if (id == 0) id = ++last;
  return id;
}

uint64_t host_stream_id(cccl_stream_t default_stream) noexcept {
  return kHostBit | (default_stream == CU_STREAM_PER_THREAD ? this_thread_id() : 0);
}

void Failures::Failure::note_copy(const Query& query) {
  visited.push_back(query.stream);
  anyone_knows = true;
  capturing_thread_knows |= source.capture && source.capture->thread == this_thread_id();
}

bool Failures::Failure::belongs_to(const Query& query) const {
  const std::optional<Capture>& capture = source.capture;
  if (!capture) return any_id(query, [&](uint64_t id) { return id == source.stream; });
  // A capture may fork onto several streams, each of which stands for the whole graph.
  if (std::ranges::binary_search(query.replayed_graphs, capture->graph)) return true;
  return query.handle == capture->handle && query.stream <= capture->newest_stream &&
         (query.handle != CU_STREAM_PER_THREAD || capture->thread == this_thread_id());
}

bool Failures::Failure::may_belong_to(const Query& query) const {
  if (!source.capture || !due_to_stream || query.stream > newest_stream ||
      std::ranges::find(visited, query.stream) != visited.end()) {
    return false;
  }
  const bool is_capturing_thread = source.capture->thread == this_thread_id();
  if (is_capturing_thread && !capturing_thread_knows) return true;
  return !is_outdated && !query.had_runs && (is_capturing_thread || !query.thread_has_graphs);
}

void Failures::add(const Source& source, uint64_t order, const Error& error) {
  const auto earlier = std::ranges::find_if(
      failures_, [&](const Failure& failure) { return same_runs(failure.source, source); });
  if (earlier == failures_.end()) {
    failures_.push_back({source, order, error});
    if (failures_.size() > kMostKept) drop_oldest();
  } else if (!earlier->due_to_stream || !earlier->due_to_build || earlier->newest_stream ||
             order < earlier->order) {
    // A query has seen the earlier failure, and what it decided does not hold for this one.
    *earlier = {source, order, error};
  }
}

void Failures::note_good_replay(const Source& source) noexcept {
  for (Failure& failure : failures_) {
    if (!same_runs(failure.source, source)) continue;
    failure.is_outdated = failure.anyone_knows;
    if (!failure.capturing_thread_knows) continue;
    failure.due_to_stream = false;
    if (failure.last_copied_to) failure.due_to_build = false;
  }
  remove_settled();
}

void Failures::note_end_of_graph(const Source& source) noexcept {
  for (Failure& failure : failures_) {
    if (same_runs(failure.source, source)) failure.is_outdated = failure.anyone_knows;
  }
}

void Failures::exclude_later_streams(const std::function<uint64_t()>& newest_stream) {
  std::optional<uint64_t> newest;
  for (Failure& failure : failures_) {
    if (!failure.source.capture || failure.newest_stream) continue;
    if (!newest) newest = newest_stream();
    failure.newest_stream = newest;
  }
}

std::optional<Error> Failures::take_for_stream(const Query& query) {
  pass_over(query);
  const auto is_own = [&](const Failure& failure) {
    return failure.due_to_stream && failure.belongs_to(query);
  };
  const bool dropped = was_dropped(query);
  if (Failure* own = first(is_own)) {
    Error error = own->error;
    own->due_to_build = false;
    for (Failure& failure : failures_) failure.due_to_stream &= !is_own(failure);
    remove_settled();
    return error;
  }
  if (dropped) return dropped_failure("on this stream");

  Failure* copied = first([&](const Failure& failure) { return failure.may_belong_to(query); });
  if (copied == nullptr) return std::nullopt;
  // One report stands for the whole graph.
  const auto graph_of = [](const Failure& failure) {
    return failure.source.capture.value_or(Capture()).graph;
  };
  for (Failure& failure : failures_) {
    if (&failure != copied && graph_of(failure) == graph_of(*copied)) failure.note_copy(query);
  }
  copied->note_copy(query);
  copied->last_copied_to = query.stream;
  return copied->error;
}

std::optional<Error> Failures::take_for_build(const Query& query, BuildTag& build) {
  pass_over(query);
  Failure* own = first([&](const Failure& failure) {
    return failure.due_to_build && failure.source.build.lock().get() == &build &&
           failure.last_copied_to != query.stream;
  });
  if (own == nullptr) {
    if (std::exchange(build.dropped_a_failure, false)) return dropped_failure("of this build");
    return std::nullopt;
  }
  Error error = own->error;
  own->due_to_build = false;
  // Another thread may be about to trust the output of a deferred run on its own stream.
  if (own->source.capture || own->belongs_to(query)) own->due_to_stream = false;
  remove_settled();
  return error;
}

template <class Predicate>
Failures::Failure* Failures::first(Predicate matches) {
  Failure* found = nullptr;
  for (Failure& failure : failures_) {
    if (matches(failure) && (found == nullptr || failure.order < found->order)) found = &failure;
  }
  return found;
}

// A stream whose own graph has run is taken to have run no other, also when it asks again.
void Failures::pass_over(const Query& query) {
  if (query.replayed_graphs.empty()) return;
  for (Failure& failure : failures_) {
    if (failure.may_belong_to(query)) failure.visited.push_back(query.stream);
  }
}

// CUDA does not say when a stream is destroyed, so only a limit keeps its failures from piling up.
void Failures::drop_oldest() noexcept {
  const Failure& oldest = failures_.front();
  const Source& source = oldest.source;
  const bool is_known = oldest.capturing_thread_knows;
  if (oldest.due_to_stream && !is_known) {
    // A graph may have run on any stream up to the newest.
    const uint64_t lowest = source.stream;
    const uint64_t highest =
        source.capture ? oldest.newest_stream.value_or(source.capture->newest_stream) : lowest;
    Dropped& range = dropped_.at(lowest / kHostBit);
    range = {std::min(range.lowest, lowest), std::max(range.highest, highest)};
    warned_.erase(warned_.lower_bound(lowest), warned_.upper_bound(highest));
  }
  const auto build = source.build.lock();
  if (build && oldest.due_to_build && !is_known) build->dropped_a_failure = true;
  failures_.pop_front();
}

bool Failures::was_dropped(const Query& query) {
  return any_id(query, [&](uint64_t id) {
    const Dropped& range = dropped_.at(id / kHostBit);
    return range.lowest <= id && id <= range.highest && warned_.insert(id).second;
  });
}

void Failures::remove_settled() noexcept {
  failures_.remove_if([](const Failure& failure) {
    return !failure.due_to_stream && (!failure.due_to_build || failure.source.build.expired());
  });
}

}  // namespace cccl_c::deferred
