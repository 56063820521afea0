// cuBLAS and cuBLASLt for PyTorch: a matrix product is one launch, and computes nothing.
#include <cuda.h>
#include <stdlib.h>

static __thread CUstream current_stream;

static int launch_product(CUstream stream) {
  static __thread CUcontext loaded_in;
  static __thread CUfunction product;
  CUcontext context;
  cuCtxGetCurrent(&context);
  if (context != loaded_in) {
    CUmodule module;
    cuModuleLoadData(&module, "blas");
    cuModuleGetFunction(&product, module, "stand_in_gemm");
    loaded_in = context;
  }
  return cuLaunchKernel(product, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL);
}

// build.py sends every cublas*gemm* here.
int stand_in_gemm(void) { return launch_product(current_stream); }

int cublasLtMatmul(void *handle, void *operation, void *alpha, void *a, void *a_layout, void *b,
                   void *b_layout, void *beta, void *c, void *c_layout, void *d, void *d_layout,
                   void *algorithm, void *workspace, size_t workspace_bytes, CUstream stream) {
  return launch_product(stream);
}

int cublasCreate_v2(void **handle) {
  *handle = malloc(1);
  return 0;
}

int cublasSetStream_v2(void *handle, CUstream stream) {
  current_stream = stream;
  return 0;
}

int cublasLtMatmulAlgoGetHeuristic(void *handle, void *operation, void *a, void *b, void *c,
                                   void *d, void *preference, int wanted, void *results,
                                   int *found) {
  *found = 1;
  return 0;
}
