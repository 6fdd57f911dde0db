#include "lifecycle/deferred.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "cuda/mailbox.hpp"
#include "cuda/stream.hpp"
#include "error/process.hpp"

namespace cccl_c::deferred {
namespace {

// A report's `call` is the run's order, above this many bits of index into its channel's callers.
constexpr int kCallerBits = 8;

// Only waiting for a stream frees its channels, and a stream may be destroyed instead. Past this
// many, each run takes a channel of its own, which its doorbell frees.
constexpr size_t kMostStreamChannels = 256;

// The mailbox that the runs of one source share.
struct Channel {
  Source source;
  std::optional<cuda::Mailbox> mailbox;
  std::vector<Caller> callers;

  // Of a stream: it can go once every run that was given its mailbox has been waited for.
  uint64_t launching = 0;
  uint64_t last_launch = 0;

  // Of a graph.
  uint64_t context = 0;
  const void* code = nullptr;
  std::shared_ptr<Channel> graphs_reference;
  Channel* next_dead = nullptr;

  // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
  [[nodiscard]] const Capture& capture() const { return *source.capture; }
};

using StreamKey = std::pair<uint64_t, const BuildTag*>;
// Thread and context come first, to find whether a thread has graphs.
using GraphKey = std::tuple<uint64_t, uint64_t, uint64_t, CUstream, const void*>;
// A handle, the thread if the handle is per thread, the newest id that it can have, and a channel.
using ReplayKey = std::tuple<CUstream, uint64_t, uint64_t, const Channel*>;

struct State {
  std::map<StreamKey, std::shared_ptr<Channel>> streams;
  std::map<GraphKey, std::shared_ptr<Channel>> graphs;
  std::map<cuda::Mailbox::Doorbell, std::shared_ptr<Channel>> doorbells;
  std::set<ReplayKey> replayed;  // since the stream of the capture was last synchronized
  Failures failures;
  uint64_t clock = 0;
};

// Declared before a lock, so that mailboxes and programs, which have their own, go after it.
using Released = std::vector<std::shared_ptr<Channel>>;

constinit ProcessMutex mutex;
constinit std::atomic<Channel*> dead_graphs = nullptr;

// Streams with a run since they were last synchronized, noted while a graph can fail. One that is
// displaced is merely told more.
constinit std::atomic<uint64_t> fallible_graphs = 0;
constinit std::array<std::atomic<uint64_t>, 1024> busy_streams{};

State& state() {
  static Immortal<State> all;
  return *all;
}

GraphKey graph_key(const Channel& channel) {
  const Capture& capture = channel.capture();
  return {capture.thread, channel.context, capture.graph, capture.handle, channel.code};
}

ReplayKey replay_key(CUstream handle, uint64_t thread, uint64_t id, const Channel* channel) {
  return {handle, handle == CU_STREAM_PER_THREAD ? thread : 0, id, channel};
}

ReplayKey replay_key(const Channel& channel) {
  const Capture& capture = channel.capture();
  return replay_key(capture.handle, capture.thread, capture.newest_stream, &channel);
}

Error late(Error error, const char* function, bool in_graph) {
  return error.edit([&](ErrorDetails& details) {
    details.message.insert(
        0, fmt::format("in {} {}, ", in_graph ? "a replayed" : "an earlier", function));
  });
}

// The functions from here to `fill` need the lock.

bool collect(Channel& channel) {
  const cccl_rt::Report* report = channel.mailbox ? channel.mailbox->report() : nullptr;
  if (report == nullptr) return false;
  const Caller& caller = channel.callers.at(report->call % (1 << kCallerBits));
  state().failures.add(
      channel.source, report->call >> kCallerBits,
      late(caller.explain(*report), caller.function, channel.source.capture.has_value()));
  channel.mailbox->clear();
  return true;
}

void answer_doorbells(Released& released) {
  State& all = state();
  if (all.doorbells.empty()) return;
  cuda::Mailbox::answer_doorbells([&](cuda::Mailbox::Doorbell doorbell) {
    const auto entry = all.doorbells.find(doorbell);
    if (entry == all.doorbells.end()) return;
    Channel& channel = *entry->second;
    if (channel.source.capture) {
      all.replayed.insert(replay_key(channel));
      if (!collect(channel)) all.failures.note_good_replay(channel.source);
    } else {
      collect(channel);
      released.push_back(entry->second);
      all.doorbells.erase(entry);
    }
  });
}

// CUDA's callback for the end of a graph, which may neither call CUDA nor block.
void mark_dead(void* dead) {
  auto* channel = static_cast<Channel*>(dead);
  channel->next_dead = dead_graphs;
  while (!dead_graphs.compare_exchange_weak(channel->next_dead, channel)) {
  }
}

void remove_graph(Channel& channel, Released& released) {
  State& all = state();
  collect(channel);
  released.push_back(std::move(channel.graphs_reference));
  // A channel that its graph failed to take was never listed.
  const auto entry = all.graphs.find(graph_key(channel));
  if (entry == all.graphs.end() || entry->second.get() != &channel) return;
  all.graphs.erase(entry);
  if (!channel.mailbox) return;
  all.failures.note_end_of_graph(channel.source);
  all.doorbells.erase(channel.mailbox->doorbell());
  all.replayed.erase(replay_key(channel));
  --fallible_graphs;
}

void remove_dead_graphs(Released& released) {
  if (dead_graphs == nullptr) return;
  Channel* channel = dead_graphs.exchange(nullptr);
  try {
    for (; channel != nullptr; channel = channel->next_dead) remove_graph(*channel, released);
  } catch (...) {
    while (channel != nullptr) mark_dead(std::exchange(channel, channel->next_dead));
    throw;
  }
}

void fill(const Launch& launch, Channel& channel) {
  std::vector<Caller>& callers = channel.callers;
  const size_t index = std::ranges::find(callers, launch.caller) - callers.begin();
  if (index == callers.size()) callers.push_back(launch.caller);
  if (channel.mailbox) channel.mailbox->attach(launch.run);
  launch.run.call = ++state().clock << kCallerBits | index;
}

// Kernels may be under way even if the launch fails.
void launch_and_ring(const Launch& launch, const cuda::Mailbox& mailbox) {
  Problems problems;
  problems.check(launch.launch);
  problems.check([&] { mailbox.ring(launch.scope.stream()); });
  problems.raise_if_any();
}

// Gives a new channel to the graph, which ends it.
void attach(const std::shared_ptr<Channel>& channel, const GraphKey& key, CUgraph graph) {
  std::map<GraphKey, std::shared_ptr<Channel>> entry{{key, channel}};
  decltype(State::doorbells) doorbell;
  if (channel->mailbox) doorbell.emplace(channel->mailbox->doorbell(), channel);
  cuda::GraphResource resource(channel.get(), mark_dead);
  channel->graphs_reference = channel;
  resource.give_to(graph);
  const std::lock_guard lock(mutex);
  fallible_graphs += doorbell.size();
  state().graphs.merge(entry);
  state().doorbells.merge(doorbell);
}

}  // namespace

Error Caller::explain(const cccl_rt::Report& report) const {
  return run_failure({report, state}, program->spec(), program->image().compiled.throwers, false);
}

void defer(const Launch& launch) {
  State& all = state();
  const StreamKey key{cuda::stream_id(launch.scope.stream()), launch.build.get()};
  Released released;
  std::shared_ptr<Channel> fresh;
  std::unique_lock lock(mutex);
  auto entry = all.streams.find(key);
  if (entry == all.streams.end()) {
    lock.unlock();
    fresh = std::make_shared<Channel>();
    fresh->source = {launch.build, key.first};
    const cuda::Mailbox& mailbox = fresh->mailbox.emplace(launch.scope);
    lock.lock();
    if (all.streams.size() >= kMostStreamChannels) {
      answer_doorbells(released);
      fill(launch, *fresh);
      all.doorbells.emplace(mailbox.doorbell(), fresh);
      lock.unlock();
      launch_and_ring(launch, mailbox);
      return;
    }
    entry = all.streams.try_emplace(key, fresh).first;
  }
  fill(launch, *entry->second);
  ++entry->second->launching;
  const auto finish = [](Channel* channel) {
    const std::lock_guard lock(mutex);
    --channel->launching;
    channel->last_launch = ++state().clock;
  };
  const std::unique_ptr<Channel, decltype(finish)> launching(entry->second.get());
  lock.unlock();
  launch.launch();
}

void capture(const Launch& launch, bool reports) {
  release_dead_graphs();
  const cuda::ContextScope& scope = launch.scope;
  const auto [id, graph] = cuda::capture_of(scope.stream());
  auto channel = std::make_shared<Channel>();
  channel->source.build = launch.build;
  channel->context = scope.context_id();
  channel->code =
      reports ? static_cast<const void*>(launch.build.get()) : launch.caller.program.get();
  Capture& capture = channel->source.capture.emplace(Capture{id, this_thread_id(), scope.stream()});
  const GraphKey key = graph_key(*channel);

  std::unique_lock lock(mutex);
  if (const auto known = state().graphs.find(key); known != state().graphs.end()) {
    channel = known->second;
  } else {
    lock.unlock();
    if (reports) {
      channel->mailbox.emplace(scope);
      capture.newest_stream = cuda::newest_stream_id();
    }
    attach(channel, key, graph);
    lock.lock();
  }
  fill(launch, *channel);
  lock.unlock();
  channel->mailbox ? launch_and_ring(launch, *channel->mailbox) : launch.launch();
}

void release_dead_graphs() noexcept {
  if (dead_graphs == nullptr || cuda::driver_in_use() == nullptr) return;
  Released released;
  const std::lock_guard lock(mutex);
  try {
    // A good replay that came before the end still counts.
    answer_doorbells(released);
    remove_dead_graphs(released);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a later call tries again
  }
}

void note_run(const cuda::ContextScope& scope) {
  if (fallible_graphs.load(std::memory_order_relaxed) == 0) return;
  const uint64_t id = cuda::stream_id(scope.stream());
  busy_streams[id % busy_streams.size()].store(id, std::memory_order_relaxed);
}

void postpone(CUstream stream, const std::shared_ptr<BuildTag>& build, const char* function,
              const Error& error) {
  const uint64_t id =
      cuda::is_default_stream(stream) ? host_stream_id(stream) : cuda::stream_id(stream);
  const std::lock_guard lock(mutex);
  state().failures.add({build, id}, ++state().clock, late(error, function, false));
}

uint64_t wait(const cuda::ContextScope& scope) {
  State& all = state();
  const uint64_t id = cuda::stream_id(scope.stream());
  Released released;
  std::unique_lock lock(mutex);
  const uint64_t before = all.clock;  // another thread may launch on the stream during the wait
  lock.unlock();
  CCCL_C_CUDA(cuStreamSynchronize, scope.stream());
  lock.lock();
  auto entry = all.streams.lower_bound({id, nullptr});
  while (entry != all.streams.end() && entry->first.first == id) {
    Channel& channel = *entry->second;
    collect(channel);
    const bool is_done = channel.launching == 0 && channel.last_launch <= before;
    if (is_done) released.push_back(entry->second);
    entry = is_done ? all.streams.erase(entry) : std::next(entry);
  }
  return id;
}

void report(Query query, const cuda::ContextScope* scope, BuildTag* build) {
  State& all = state();
  const uint64_t thread = this_thread_id();
  const uint64_t context = scope != nullptr ? scope->context_id() : 0;
  Released released;
  const std::lock_guard lock(mutex);
  if (scope != nullptr) {
    answer_doorbells(released);
    for (const auto& [key, channel] : all.streams) {
      if (key.second == build) collect(*channel);
    }
    const auto begin = all.replayed.lower_bound(replay_key(query.handle, thread, query.stream, {}));
    const auto end = all.replayed.lower_bound(replay_key(query.handle, thread, UINT64_MAX, {}));
    for (auto entry = begin; entry != end; ++entry) {
      query.replayed_graphs.push_back(std::get<const Channel*>(*entry)->capture().graph);
    }
    std::ranges::sort(query.replayed_graphs);
    all.replayed.erase(begin, end);
    remove_dead_graphs(released);
    all.failures.exclude_later_streams(cuda::newest_stream_id);

    uint64_t busy = query.stream;
    query.had_runs = busy_streams[busy % busy_streams.size()].compare_exchange_strong(busy, 0);
    query.thread_has_graphs = all.graphs.lower_bound({thread, context, 0, {}, {}}) !=
                              all.graphs.lower_bound({thread, context + 1, 0, {}, {}});
  }
  const std::optional<Error> failure = build != nullptr ? all.failures.take_for_build(query, *build)
                                                        : all.failures.take_for_stream(query);
  if (failure) throw Error(*failure);
}

}  // namespace cccl_c::deferred
