/* All of cccl_c. */
#ifndef CCCL_C_CCCL_H
#define CCCL_C_CCCL_H

#include <cccl/c/binary_search.h>
#include <cccl/c/cache.h>
#include <cccl/c/cancel.h>
#include <cccl/c/debug.h>
#include <cccl/c/environment.h>
#include <cccl/c/error.h>
#include <cccl/c/for.h>
#include <cccl/c/histogram.h>
#include <cccl/c/host_function.h>
#include <cccl/c/merge_sort.h>
#include <cccl/c/radix_sort.h>
#include <cccl/c/reduce.h>
#include <cccl/c/reduce_by_key.h>
#include <cccl/c/scan.h>
#include <cccl/c/segmented_reduce.h>
#include <cccl/c/segmented_scan.h>
#include <cccl/c/segmented_sort.h>
#include <cccl/c/select.h>
#include <cccl/c/serialization.h>
#include <cccl/c/serialization_diagnostics.h>
#include <cccl/c/stream.h>
#include <cccl/c/three_way_partition.h>
#include <cccl/c/transform.h>
#include <cccl/c/types.h>
#include <cccl/c/unique_by_key.h>

#endif
