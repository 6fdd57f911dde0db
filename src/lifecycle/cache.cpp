#include "lifecycle/cache.hpp"

#include <link.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <map>

#include "error/process.hpp"
#include "jit/toolchain/files.hpp"
#include "jit/toolchain/host_compiler.hpp"
#include "jit/toolchain/time_limit.hpp"
#include "lifecycle/blob.hpp"
#include "lifecycle/disk_cache.hpp"

namespace cccl_c::cache {
namespace {

constexpr size_t kMostPrograms = 256;
constexpr size_t kMostPayloadBytes = size_t{128} << 20;

enum class Level : uint8_t { off, memory, disk };

Level level() {
  if (jit::variable_is("CCCL_C_CACHE", {"memory"})) return Level::memory;
  return jit::is_switched_off("CCCL_C_CACHE") ? Level::off : Level::disk;
}

// The linker's hash of this library, which changes with any kernel, unlike a version number.
// Found at load, since a fork during the search would leave the child a lock that is held.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it cannot throw
const std::string_view kBuildId = []() noexcept {
  std::string_view found;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* result) {
        const std::span segments(info->dlpi_phdr, info->dlpi_phnum);
        const auto own_code = reinterpret_cast<uintptr_t>(&level) - info->dlpi_addr;
        if (std::ranges::none_of(segments, [&](const ElfW(Phdr) & segment) {
              return segment.p_type == PT_LOAD && own_code - segment.p_vaddr < segment.p_memsz;
            })) {
          return 0;
        }
        for (const ElfW(Phdr) & segment : segments) {
          if (segment.p_type != PT_NOTE || segment.p_align != 4) continue;
          // NOLINTNEXTLINE(performance-no-int-to-ptr)
          const auto* notes = reinterpret_cast<const char*>(info->dlpi_addr + segment.p_vaddr);
          *static_cast<std::string_view*>(result) = {notes, segment.p_memsz};
        }
        return 1;
      },
      &found);
  return found;
}();

std::string hash_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string key_of(const Image& request, std::span<const Piece> blobs,
                   std::string_view environment) {
  std::string all = fmt::format("{}{}:{}", kBuildId, environment.size(), environment);
  return hash_of(all += blob::encode(request, blobs));
}

// Whoever holds the mutex is making the program.
struct Flight {
  std::timed_mutex mutex;
  std::shared_ptr<Program> program;
  unsigned generation = fork_generation();
};

struct Entry {
  std::shared_ptr<Program> program;
  uint64_t last_used = 0;
};

struct State {
  std::map<std::string, Entry> entries;
  std::map<std::string, std::weak_ptr<Flight>> flights;
  uint64_t clock = 0;
};

constinit ProcessMutex mutex;
constinit std::array<std::atomic<uint64_t>, CCCL_CACHE_EVICTIONS + 1> counters{};

State& state() {
  static Immortal<State> all;
  return *all;
}

// Gives the program if it is in memory, and else sets the flight to wait on.
std::shared_ptr<Program> look_up(const std::string& key, std::shared_ptr<Flight>& flight) {
  const std::lock_guard lock(mutex);
  State& all = state();
  if (const auto entry = all.entries.find(key); entry != all.entries.end()) {
    entry->second.last_used = ++all.clock;
    return entry->second.program;
  }
  std::erase_if(all.flights, [](const auto& other) { return other.second.expired(); });
  std::weak_ptr<Flight>& known = all.flights[key];
  flight = known.lock();
  // The thread that a parent process had at work does not exist here.
  if (!flight || flight->generation != fork_generation())
    known = flight = std::make_shared<Flight>();
  return nullptr;
}

void remember(const std::string& key, const std::shared_ptr<Program>& program) {
  std::map<std::string, Entry> evicted;  // released after the lock
  const std::lock_guard lock(mutex);
  State& all = state();
  all.entries.try_emplace(key, Entry{program, ++all.clock});
  const auto size_of = [](const auto& entry) {
    const Program& held = *entry.second.program;
    size_t size = held.image().compiled.payload.size();
    if (const auto& ingredients = held.ingredients()) {
      for (const auto* pieces : {&ingredients->recipe.pieces, &ingredients->blobs}) {
        for (const Piece& piece : *pieces) size += piece.bytes.size();
      }
    }
    return size;
  };
  size_t bytes = 0;
  for (const auto& entry : all.entries) bytes += size_of(entry);
  while (all.entries.size() > kMostPrograms || bytes > kMostPayloadBytes) {
    const auto oldest = std::ranges::min_element(
        all.entries, {}, [](const auto& entry) { return entry.second.last_used; });
    bytes -= size_of(*oldest);
    evicted.insert(all.entries.extract(oldest));
    count(CCCL_CACHE_EVICTIONS);
  }
}

}  // namespace

std::shared_ptr<Program> find_or_make(const Algorithm& algorithm, const Image& request,
                                      std::span<const Piece> blobs,
                                      const std::function<Image()>& make) {
  const auto program_of = [&](Image image) {
    return std::make_shared<Program>(algorithm, std::move(image),
                                     Ingredients{request.recipe, {blobs.begin(), blobs.end()}});
  };
  const auto compile = [&] {
    const jit::TimeLimit limit;
    count(CCCL_CACHE_MISSES);
    return program_of(make());
  };
  const Level use = level();
  const auto environment =
      use != Level::off ? jit::environment_fingerprint(request.recipe) : std::nullopt;
  if (!environment) return compile();

  const std::string key = key_of(request, blobs, *environment);
  std::shared_ptr<Flight> flight;
  if (auto program = look_up(key, flight)) {
    count(CCCL_CACHE_MEMORY_HITS);
    return program;
  }
  const jit::TimeLimit limit;
  std::unique_lock lock(flight->mutex, std::defer_lock);
  // The system clock, since ThreadSanitizer does not follow a wait on the steady one.
  while (!lock.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(50)))
    limit.check();
  if (flight->program) {
    count(CCCL_CACHE_MEMORY_HITS);
    return flight->program;
  }

  std::optional<DiskCache> disk;
  if (use == Level::disk && !kBuildId.empty()) disk.emplace();
  std::shared_ptr<Program> program;
  if (disk) {
    disk->load(key, [&](std::string_view bytes) {
      const std::array known{&algorithm};
      program = program_of(blob::read(bytes, {known}).image);
    });
  }
  if (program) {
    count(CCCL_CACHE_DISK_HITS);
  } else {
    jit::HeadersRead read;
    program = compile();
    // If a header changed meanwhile, the key may not describe what was compiled.
    if (jit::environment_fingerprint(request.recipe) != environment ||
        !jit::fingerprint_covers(request.recipe, read)) {
      return program;
    }
    const std::vector<std::string> no_states(program->spec().operators.size());
    if (disk) disk->store(key, blob::write(program->image(), no_states));
  }
  remember(key, program);
  return flight->program = program;
}

// The contents follow their checksum.
void store_bytes(std::string_view key, std::string_view bytes) {
  if (level() == Level::disk) DiskCache().store(hash_of(key), hash_of(bytes).append(bytes));
}

std::optional<std::string> load_bytes(std::string_view key) {
  if (level() != Level::disk) return std::nullopt;
  const std::string name = hash_of(key);
  std::optional<std::string> found;
  DiskCache().load(name, [&](std::string_view entry) {
    const std::string_view bytes = entry.substr(std::min(name.size(), entry.size()));
    if (!entry.starts_with(hash_of(bytes))) throw Error(CCCL_ERROR_INVALID_DATA);
    found = bytes;
    count(CCCL_CACHE_DISK_HITS);
  });
  return found;
}

void clear_memory() noexcept {
  std::map<std::string, Entry> evicted;  // released after the lock
  const std::lock_guard lock(mutex);
  evicted.swap(state().entries);
}

void count(cccl_cache_counter_t counter) noexcept { ++counters[counter]; }
uint64_t total(cccl_cache_counter_t counter) noexcept { return counters[counter]; }

std::string report() {
  switch (level()) {
    case Level::off: return "cache: off (CCCL_C_CACHE)\n";
    case Level::memory: return "cache: in memory only (CCCL_C_CACHE)\n";
    default: return DiskCache().report();
  }
}

}  // namespace cccl_c::cache
