#include "support/graph.hpp"

#include <cuda_runtime_api.h>

#include "support/target.hpp"

namespace cccl_test {

Graph::Graph(cccl_stream_t stream, const std::function<void()>& enqueue) {
  cudaGraph_t graph = nullptr;
  must_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  try {
    enqueue();
  } catch (...) {
    // An open capture would fail every later test.
    if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) cudaGraphDestroy(graph);
    throw;
  }
  must_cuda(cudaStreamEndCapture(stream, &graph));
  const cudaError_t instantiated = cudaGraphInstantiate(&executable_, graph, 0);
  cudaGraphDestroy(graph);
  must_cuda(instantiated);
}

Graph::~Graph() { cudaGraphExecDestroy(executable_); }

void Graph::launch(cccl_stream_t stream) const { must_cuda(cudaGraphLaunch(executable_, stream)); }

}  // namespace cccl_test
