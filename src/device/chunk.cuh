// Some rows of one column, in one level of a fold of equal segments (ColumnArgs).
#pragma once

#include "device/place.cuh"
#include "device/segment_args.cuh"

namespace cccl_rt {

struct Chunk {
  u64 number;  // which is also the position of its total
  u64 position;
  u64 stride;
  u64 rows;
  bool is_first;
  u64 segment;

  CCCL_RT_INLINE Chunk(const ColumnArgs& args, u64 number) : number(number), stride(args.inner) {
    const u64 line = number / args.inner;
    const u64 outer = args.chunks == 1 ? line : line / args.chunks;
    const u64 row = (line - outer * args.chunks) * args.chunk;
    position = (outer * args.length + row) * args.inner + (number - line * args.inner);
    rows = smaller(args.length - row, args.chunk);
    is_first = row == 0;
    segment = outer * args.inner + (number - line * args.inner);
  }

  // The operands come from the chunk's own rows, or else from anywhere in the column.
  CCCL_RT_INLINE RangeMark range(const ColumnArgs& args, bool are_own) const {
    const u64 top = segment / stride * stride * (args.input_length - 1) + segment;
    const u64 first = are_own ? position : top;
    const u64 count = are_own ? rows : args.input_length;
    return {first, first + (count - 1) * stride + 1, SegmentMark::of(segment)};
  }
};

}  // namespace cccl_rt
