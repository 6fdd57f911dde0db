#include "build/deferred.hpp"

#include <algorithm>
#include <list>

#include "cuda/context.hpp"
#include "error/process.hpp"

namespace cccl_c::deferred {

// The unreported runs of a stream, or one run in a graph.
struct Pending {
  explicit Pending(const StreamKey& stream) : stream(stream) {}

  StreamKey stream;
  std::optional<cuda::Mailbox> mailbox;
  std::vector<Caller> callers;   // a report's `call` is an index here
  std::optional<Error> failure;  // of the CPU

  // A stream's entry can go once every run that was given its mailbox has been waited for.
  uint64_t launched = 0;
  uint64_t launching = 0;

  bool in_graph = false;
  std::atomic<bool> graph_is_dead = false;
};

namespace {

using Entries = std::list<std::shared_ptr<Pending>>;

constinit ProcessMutex mutex;

Entries& entries() {
  static Immortal<Entries> all;
  return *all;
}

// Moves entries to `released`, which the caller destroys after the lock.
template <class Predicate>
void release_if(Entries& released, Predicate is_done) {
  for (auto entry = entries().begin(); entry != entries().end();) {
    const auto current = entry++;
    if (is_done(**current)) released.splice(released.end(), entries(), current);
  }
}

bool is_spent_graph(const Pending& entry) {
  return entry.graph_is_dead && !(entry.mailbox && entry.mailbox->has_mail());
}

Error late(Error error, const char* function, bool in_graph) {
  return error.edit([&](ErrorDetails& details) {
    details.message.insert(
        0, fmt::format("in {} {}, ", in_graph ? "a replayed" : "an earlier", function));
  });
}

// Takes the entry's failure, if it has one.
std::optional<Error> take_failure(Pending& entry) {
  if (entry.failure) return std::exchange(entry.failure, std::nullopt);
  const auto report = entry.mailbox ? entry.mailbox->collect() : std::nullopt;
  if (!report) return std::nullopt;
  const Caller& caller = entry.callers.at(report->call);
  return late(caller.explain(*report), caller.function, entry.in_graph);
}

}  // namespace

Error Caller::explain(const cccl_rt::Report& report) const {
  try {
    return operator_failure(report, program->spec(), program->image().compiled.throwers, aftermath,
                            false);
  } catch (const std::bad_alloc&) {
    return Error(CCCL_ERROR_OPERATOR_FAILED);
  }
}

StreamKey::StreamKey(CUstream stream, CUcontext context)
    : stream(stream == CU_STREAM_LEGACY ? nullptr : stream),
      context(context),
      thread(pthread_self()) {}

bool StreamKey::matches(const StreamKey& other) const {
  return stream == other.stream && (context == nullptr || context == other.context) &&
         (stream != CU_STREAM_PER_THREAD || pthread_equal(thread, other.thread) != 0);
}

Ticket::Ticket(const StreamKey& stream, const Caller& caller) {
  // Made before the lock, since the mailboxes have their own.
  auto spare = std::make_shared<Pending>(stream);
  spare->mailbox.emplace();

  const std::lock_guard lock(mutex);
  const auto known = std::ranges::find_if(entries(), [&](const auto& entry) {
    return entry->mailbox && !entry->in_graph && entry->stream.matches(stream);
  });
  const auto& entry = known != entries().end() ? *known : entries().emplace_back(spare);
  call_ = std::ranges::find(entry->callers, caller) - entry->callers.begin();
  if (call_ == entry->callers.size()) entry->callers.push_back(caller);
  ++entry->launching;
  pending_ = entry;
}

Ticket::~Ticket() {
  const std::lock_guard lock(mutex);
  --pending_->launching;
  ++pending_->launched;
}

void Ticket::fill(cccl_rt::Run& run) const {
  run.report = pending_->mailbox->device_address();
  run.call = call_;
}

void attach_to_graph(const StreamKey& stream, const Caller& caller, bool reports,
                     cccl_rt::Run& run) {
  release_dead_graphs();
  Entries node{std::make_shared<Pending>(stream)};
  Pending& entry = *node.front();
  entry.in_graph = true;
  entry.callers.push_back(caller);
  if (reports) run.report = entry.mailbox.emplace().device_address();

  CUstreamCaptureStatus status{};
  CUgraph graph = nullptr;
  CCCL_C_CUDA(cuStreamGetCaptureInfo, stream.stream, &status, nullptr, &graph, nullptr, nullptr,
              nullptr);
  if (status != CU_STREAM_CAPTURE_STATUS_ACTIVE) {
    cuda::raise(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "cuStreamGetCaptureInfo");
  }
  // The callback may not call CUDA, so it only marks the entry for a later call to release.
  CUuserObject object = nullptr;
  CCCL_C_CUDA(
      cuUserObjectCreate, &object, &entry,
      [](void* dead) { static_cast<Pending*>(dead)->graph_is_dead = true; }, 1,
      CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
  {
    const std::lock_guard lock(mutex);
    entries().splice(entries().end(), node);
  }
  with_context(
      [&] { CCCL_C_CUDA(cuGraphRetainUserObject, graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE); },
      [&](Error&) { cuda::driver().cuUserObjectRelease(object, 1); });
}

void release_dead_graphs() noexcept {
  Entries released;
  const std::lock_guard lock(mutex);
  release_if(released, is_spent_graph);
}

void postpone(CUstream stream, const char* function, const Error& error) {
  const auto entry = std::make_shared<Pending>(StreamKey(stream, nullptr));
  entry->failure = late(error, function, false);
  const std::lock_guard lock(mutex);
  const bool is_first = std::ranges::none_of(entries(), [&](const auto& other) {
    return other->failure && other->stream.matches(entry->stream);
  });
  if (is_first) entries().push_back(entry);
}

void collect(const StreamKey& stream, bool was_idle, const std::function<void()>& wait) {
  const auto is_own = [&](const Pending& entry) {
    return entry.stream.matches(stream) ||
           (entry.in_graph && pthread_equal(entry.stream.thread, stream.thread) != 0);
  };
  // Another thread may launch on the stream during the wait.
  std::vector<std::pair<std::shared_ptr<Pending>, uint64_t>> waited_for;
  {
    const std::lock_guard lock(mutex);
    for (const auto& entry : entries()) {
      if (!entry->in_graph && is_own(*entry)) waited_for.emplace_back(entry, entry->launched);
    }
  }
  wait();

  Entries released;
  std::optional<Error> first;
  const std::lock_guard lock(mutex);
  const bool takes_any_graph = was_idle && std::ranges::none_of(entries(), [&](const auto& entry) {
                                 return entry->in_graph && !entry->graph_is_dead && is_own(*entry);
                               });
  for (const auto& entry : entries()) {
    if (!is_own(*entry) && !(entry->in_graph && takes_any_graph)) continue;
    // A graph that this thread replays on another stream keeps its failure for that one.
    if (first && entry->in_graph && !entry->stream.matches(stream)) continue;
    if (auto failure = take_failure(*entry); failure && !first) first = std::move(failure);
  }
  release_if(released, [&](const Pending& entry) {
    return is_spent_graph(entry) || std::ranges::any_of(waited_for, [&](const auto& seen) {
             return seen.first.get() == &entry && seen.second == entry.launched &&
                    entry.launching == 0;
           });
  });
  if (first) throw Error(*first);
}

}  // namespace cccl_c::deferred
