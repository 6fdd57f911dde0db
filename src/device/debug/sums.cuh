// Source for the run that repeats a built-in sum or product in a wider type, and looks at each
// result in place of storing it. Expects cccl_rt_wide and cccl_rt_operand. The caller's macros
// reach here, so every name is one of the library's.
#pragma once

struct cccl_rt_position {
  unsigned long long cccl_rt_index;
  unsigned long long cccl_rt_wanted;  // the position whose result is to be kept
  long long cccl_rt_greatest;
  unsigned long long* cccl_rt_found;  // the first position that overflows, a gap, and that result
};

void cccl_rt_add(const cccl_rt_operand* cccl_rt_a, const cccl_rt_operand* cccl_rt_b,
                 cccl_rt_wide* cccl_rt_sum) {
  *cccl_rt_sum = cccl_rt_wide{*cccl_rt_a} + *cccl_rt_b;
}

// Stays at 2^64 once it gets there, unless a zero follows.
void cccl_rt_multiply(const cccl_rt_operand* cccl_rt_a, const cccl_rt_operand* cccl_rt_b,
                      __int128* cccl_rt_product) {
  const unsigned __int128 cccl_rt_most = static_cast<unsigned __int128>(1) << 64;
  const unsigned __int128 cccl_rt_x = *cccl_rt_a < 0 ? -cccl_rt_wide{*cccl_rt_a} : *cccl_rt_a;
  const unsigned __int128 cccl_rt_y = *cccl_rt_b < 0 ? -cccl_rt_wide{*cccl_rt_b} : *cccl_rt_b;
  const unsigned __int128 cccl_rt_z = cccl_rt_x * cccl_rt_y;
  const __int128 cccl_rt_size = cccl_rt_z > cccl_rt_most || (cccl_rt_x & cccl_rt_y) >= cccl_rt_most
                                    ? cccl_rt_most
                                    : cccl_rt_z;
  *cccl_rt_product = (*cccl_rt_a < 0) != (*cccl_rt_b < 0) ? -cccl_rt_size : cccl_rt_size;
}

void cccl_rt_advance(cccl_rt_position* cccl_rt_at, const unsigned long long* cccl_rt_count) {
  cccl_rt_at->cccl_rt_index += *cccl_rt_count;
}

void cccl_rt_discard(cccl_rt_position*, const void*) {}

void cccl_rt_look(cccl_rt_position* cccl_rt_at, const cccl_rt_wide* cccl_rt_result) {
  const auto [cccl_rt_index, cccl_rt_wanted, cccl_rt_greatest, cccl_rt_found] = *cccl_rt_at;
  if (*cccl_rt_result <= cccl_rt_greatest && *cccl_rt_result >= ~cccl_rt_greatest) return;
  if (cccl_rt_index == cccl_rt_wanted) {
    *reinterpret_cast<__int128*>(cccl_rt_found + 2) = *cccl_rt_result;
  }
#ifdef __CUDACC__
  if (cccl_rt_index < *static_cast<volatile unsigned long long*>(cccl_rt_found))
    atomicMin(cccl_rt_found, cccl_rt_index);
#else
  auto cccl_rt_seen = __atomic_load_n(cccl_rt_found, __ATOMIC_RELAXED);
  while (cccl_rt_index < cccl_rt_seen &&
         !__atomic_compare_exchange_n(cccl_rt_found, &cccl_rt_seen, cccl_rt_index, false,
                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
#endif
}
