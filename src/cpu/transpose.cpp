#include "cpu/transpose.hpp"

#include <bit>

namespace cccl_c::cpu {
namespace {

constexpr uint64_t kTileBytes = 32 << 10;

// A tile is as near to square as the shape allows, so that both sides move whole cache lines. If a
// slab of `inner` segments fits, it is several of those.
template <bool writes>
void transpose(const Port& port, const Shape& shape, void* array, TaskGroup& tasks) {
  const uint64_t room = kTileBytes / port.element_size();
  const uint64_t side = uint64_t{1} << std::bit_width(room) / 2;
  const uint64_t length = shape.length;
  const Parts columns{shape.inner, std::min(shape.inner, std::max(side, room / length))};
  const Parts rows{length, std::min(length, room / columns.length)};
  const Parts slabs{shape.outer(), std::max<uint64_t>(room / (length * shape.inner), 1)};
  tasks.for_each(slabs.count() * rows.count() * columns.count(), [&](uint64_t tile) {
    const uint64_t strip = tile % columns.count();
    const uint64_t band = tile / columns.count() % rows.count();
    const uint64_t group = tile / columns.count() / rows.count();
    const uint64_t width = columns.size(strip);
    const uint64_t height = rows.size(band);
    const uint64_t depth = slabs.size(group);
    const Rows outside{port, columns.begin(strip), width, shape.inner};
    const uint64_t first_row = slabs.begin(group) * length + rows.begin(band);
    const uint64_t first_segment = slabs.begin(group) * shape.inner + columns.begin(strip);

    TileFrame frame;
    auto& buffer = frame.make<Buffer<kTileBytes>>();
    std::byte* const elements = writes ? outside.array_or(first_row, buffer.data)
                                       : outside.view(first_row, depth * height, buffer.data);
    std::byte* const corner =
        element(array, first_segment * length + rows.begin(band), port.element_size());
    with_size(port.element_size(), [=](auto size) {
      for (uint64_t slab = 0; slab < depth; ++slab) {
        for (uint64_t x = 0; x < width; ++x) {
          std::byte* column = element(elements, slab * height * width + x, size);
          std::byte* row = element(corner, (slab * width + x) * length, size);
          for (uint64_t y = 0; y < height; ++y, column += width * size, row += size) {
            std::memcpy(writes ? column : row, writes ? row : column, size);
          }
        }
      }
    });
    if (writes) outside.write(first_row, depth * height, elements);
  });
}

}  // namespace

void read_columns(const Port& port, const Shape& shape, void* rows, TaskGroup& tasks) {
  transpose<false>(port, shape, rows, tasks);
}

void write_columns(const Port& port, const Shape& shape, void* rows, TaskGroup& tasks) {
  transpose<true>(port, shape, rows, tasks);
}

}  // namespace cccl_c::cpu
