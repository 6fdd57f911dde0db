// A sweep compiles the same text thousands of times. Here the first finished session with some
// input is kept, and answers for all later ones.
#include <map>

#include "faults/intercept.hpp"
#include "support/outcome.hpp"

namespace cccl_test {
namespace {

struct Finished {
  Word session;
  int code;
};

struct Session {
  std::string input;
  const Finished* finished = nullptr;
};

std::string joined(Word count, Word texts) {
  std::string all;
  for (int i = 0; i < static_cast<int>(count); ++i)
    all.append(pointer<const char*>(texts)[i]) += '\0';
  return all;
}

}  // namespace

int remembering_compiler(Domain domain, const char* name, const Words& arguments) {
  static auto& sessions = *new std::map<Word, Session>;
  static auto& results = *new std::map<std::string, Finished>;
  const auto real = [&] { return call_real(domain, name, arguments); };
  const auto& [a, b, c, d, e, f, g, h] = arguments;

  if (contains(name, "Create")) {
    const int code = real();
    sessions[*pointer<Word>(a)] = {domain == Domain::nvrtc ? pointer<const char>(b) + joined(d, e)
                                                           : joined(b, c)};
    return code;
  }
  if (contains(name, "Destroy")) {
    const Word handle = *pointer<Word>(a);
    const Finished* finished = sessions.extract(handle).mapped().finished;
    return finished != nullptr && finished->session == handle ? 0 : real();
  }
  if (contains(name, "Version") || contains(name, "Archs")) return real();

  Session& session = sessions.at(a);
  if (contains(name, "AddData")) {
    session.input.append(pointer<const char>(c), d);
    return real();
  }
  if (contains(name, "Get")) {
    return call_real(domain, name,
                     {session.finished != nullptr ? session.finished->session : a, b});
  }
  if (domain == Domain::nvrtc) session.input += joined(b, c);
  const auto [result, is_new] = results.try_emplace(session.input, Finished{a, 0});
  if (is_new) result->second.code = real();
  session.finished = &result->second;
  return result->second.code;
}

}  // namespace cccl_test
