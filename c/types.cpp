#include <cccl/c/types.h>

#include <cstring>

#include "model/type.hpp"

static_assert(sizeof(cccl_op_t) == 96 && sizeof(cccl_iterator_t) == 256);

cccl_type_info cccl_make_type(cccl_type_enum primitive) {
  const bool known = static_cast<size_t>(primitive) < cccl_c::kTypeFacts.size();
  const size_t size = known ? cccl_c::kTypeFacts[primitive].size : 0;
  return {size, size, primitive};
}

cccl_type_info cccl_make_struct_type(size_t size, size_t alignment) {
  return {size, alignment, CCCL_STORAGE};
}

cccl_value_t cccl_make_value(const void* value, cccl_type_info type) {
  return {type, const_cast<void*>(value)};
}

cccl_op_t cccl_make_builtin_op(cccl_op_kind_t kind) { return {.type = kind}; }

cccl_op_t cccl_make_source_op(const char* name, const char* source) {
  return {.type = CCCL_STATELESS,
          .name = name,
          .code = source,
          .code_size = source != nullptr ? std::strlen(source) : 0,
          .code_type = CCCL_OP_CPP_SOURCE};
}

cccl_op_t cccl_make_ltoir_op(const char* name, const void* ltoir, size_t size) {
  return {.type = CCCL_STATELESS,
          .name = name,
          .code = static_cast<const char*>(ltoir),
          .code_size = size,
          .code_type = CCCL_OP_LTOIR};
}

cccl_op_t cccl_make_stateful_op(cccl_op_t op, const void* state, size_t size, size_t alignment) {
  op.type = CCCL_STATEFUL;
  op.state = const_cast<void*>(state);
  op.size = size;
  op.alignment = alignment;
  return op;
}

cccl_iterator_t cccl_make_pointer(const void* data, cccl_type_info value_type) {
  return {.size = sizeof data,
          .alignment = alignof(void*),
          .type = CCCL_POINTER,
          .value_type = value_type,
          .state = const_cast<void*>(data)};
}

cccl_iterator_t cccl_make_iterator(cccl_op_t advance, cccl_op_t dereference,
                                   cccl_type_info value_type, const void* state, size_t size,
                                   size_t alignment) {
  return {.size = size,
          .alignment = alignment,
          .type = CCCL_ITERATOR,
          .advance = advance,
          .dereference = dereference,
          .value_type = value_type,
          .state = const_cast<void*>(state)};
}
