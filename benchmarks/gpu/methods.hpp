// The ways to do a case's job: ours, and each that CUB offers.
#pragma once

#include "cases.hpp"

namespace bench {

struct Method {
  std::string_view name;
  std::function<void(const Job&)> run;
};

Method our_method(Algorithm algorithm, Element element, Operator op);

// Those that might be the fastest on such a job.
std::vector<Method> rival_methods(const Case& which, const Job& job);

}  // namespace bench
