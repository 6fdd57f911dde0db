// Failures that no call has reported yet, and the rules for who is told (docs/errors.md).
#pragma once

#include <array>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "error/error.hpp"

namespace cccl_c::deferred {

// Tells a build from others that share its program.
struct BuildTag {
  bool dropped_a_failure = false;
};

// Unlike a pthread_t, never reused.
uint64_t this_thread_id() noexcept;

// The id that a default stream has for work on the CPU. It is no CUDA stream's.
uint64_t host_stream_id(cccl_stream_t default_stream) noexcept;

// Where a run was recorded in a graph.
struct Capture {
  uint64_t graph = 0;
  uint64_t thread = 0;
  // Asking a capturing stream for its id ends the capture. Ids rise, so the stream is the one that
  // has this handle and is no newer than `newest_stream`.
  cccl_stream_t handle = nullptr;
  uint64_t newest_stream = 0;

  bool operator==(const Capture&) const = default;
};

// The runs of one build on one stream, or in one graph.
struct Source {
  std::weak_ptr<BuildTag> build;
  uint64_t stream = 0;  // its id, if there is no capture
  std::optional<Capture> capture;
};

// A stream that has been waited for.
struct Query {
  cccl_stream_t handle = nullptr;
  uint64_t stream = 0;
  std::vector<uint64_t> on_other_devices;  // a default stream has an id on each

  // The graphs that it captured and that have been replayed since its last query, sorted.
  std::vector<uint64_t> replayed_graphs;
  // Signs that it was busy with something else than another's graph.
  bool had_runs = false;
  bool thread_has_graphs = false;
};

// Not thread-safe. Running out of memory loses no failure.
class Failures {
 public:
  static constexpr size_t kMostKept = 1024;

  // `order` rises with each run that is launched or captured.
  void add(const Source& source, uint64_t order, const Error& error);
  void note_good_replay(const Source& source) noexcept;
  void note_end_of_graph(const Source& source) noexcept;
  // Keeps the failures so far from streams that are yet to be made. Asks only if there is need.
  void exclude_later_streams(const std::function<uint64_t()>& newest_stream);

  std::optional<Error> take_for_stream(const Query& query);
  std::optional<Error> take_for_build(const Query& query, BuildTag& build);

 private:
  struct Failure {
    Source source;
    uint64_t order;
    Error error;
    bool due_to_stream = true;
    bool due_to_build = true;

    // CUDA does not say where a graph is replayed, so streams other than the capture's get copies.
    std::optional<uint64_t> newest_stream;  // of those that can have run it
    std::vector<uint64_t> visited;          // streams that had a copy or were passed over
    std::optional<uint64_t> last_copied_to;
    bool capturing_thread_knows = false;
    bool anyone_knows = false;
    bool is_outdated = false;  // known, and the graph has since ended or run well

    void note_copy(const Query& query);
    [[nodiscard]] bool belongs_to(const Query& query) const;
    [[nodiscard]] bool may_belong_to(const Query& query) const;
  };

  // Streams whose failure there was no room for. Only the range of their ids is kept.
  struct Dropped {
    uint64_t lowest = UINT64_MAX;
    uint64_t highest = 0;
  };

  template <class Predicate>
  Failure* first(Predicate matches);
  void pass_over(const Query& query);
  void drop_oldest() noexcept;
  bool was_dropped(const Query& query);
  void remove_settled() noexcept;

  std::list<Failure> failures_;
  std::array<Dropped, 2> dropped_;  // CUDA's ids, and the host's
  std::set<uint64_t> warned_;
};

}  // namespace cccl_c::deferred
