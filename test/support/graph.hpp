// A captured CUDA graph.
#pragma once

#include <cccl/c/api.h>

#include <functional>

struct CUgraphExec_st;

namespace cccl_test {

class Graph {
 public:
  // Captures what `enqueue` puts on the stream, in the mode that forbids the most.
  Graph(cccl_stream_t stream, const std::function<void()>& enqueue);
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph();

  void launch(cccl_stream_t stream) const;

 private:
  CUgraphExec_st* executable_ = nullptr;
};

}  // namespace cccl_test
