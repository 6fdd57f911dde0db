// Turns an Element into a C++ type with the operators that plan.cpp gives our side.
#pragma once

#include "../job.hpp"

namespace bench {

inline __host__ __device__ Wide operator+(Wide a, Wide b) {
  return {a.first + b.first, a.second + b.second};
}
inline __host__ __device__ Wide operator-(Wide a) { return {-a.first, -a.second}; }
inline __host__ __device__ Wide& operator++(Wide& a) { return a = a + Wide{1, 1}; }
inline __host__ __device__ bool operator<(Wide a, Wide b) { return a.first < b.first; }
inline __host__ __device__ bool operator<(Wide a, int bound) { return a.first < bound; }
inline __host__ __device__ bool operator==(Wide a, Wide b) {
  return a.first == b.first && a.second == b.second;
}

// Leaves out the floats, which spares nvcc where no case uses them.
template <class Visit>
auto with_integer_type(Element element, Visit visit) {
  switch (element) {
    case Element::int8: return visit(int8_t{});
    case Element::int64: return visit(int64_t{});
    case Element::wide: return visit(Wide{});
    default: return visit(int32_t{});
  }
}

template <class Visit>
auto with_type(Element element, Visit visit) {
  switch (element) {
    case Element::float32: return visit(float{});
    case Element::float64: return visit(double{});
    default: return with_integer_type(element, visit);
  }
}

template <class T>
const T* in(const Job& job, size_t which = 0) {
  return static_cast<const T*>(job.in[which]);
}

template <class T>
T* out(const Job& job, size_t which = 0) {
  return static_cast<T*>(job.out[which]);
}

}  // namespace bench
