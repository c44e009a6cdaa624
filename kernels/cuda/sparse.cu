/* Sparse products by cuSPARSE, which is opened at the first of them: all else runs without it. */
#include "state.cuh"

#include <cusparse.h>
#include <dlfcn.h>
#include <new>

namespace {

#define QUOTE_(text) #text
#define QUOTE(text) QUOTE_(text)
constexpr char LIBRARY[] = "libcusparse.so." QUOTE(CUSPARSE_VER_MAJOR);

struct Cusparse {
  void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
/* NOLINTBEGIN(bugprone-macro-parentheses): it declares the name */
#define FUNCTION(name) \
  decltype(&cusparse##name) name = \
      library ? reinterpret_cast<decltype(name)>(dlsym(library, "cusparse" #name)) : nullptr
  /* NOLINTEND(bugprone-macro-parentheses) */
  FUNCTION(Create);
  FUNCTION(Destroy);
  FUNCTION(SetStream);
  FUNCTION(GetErrorString);
  FUNCTION(CreateCsr);
  FUNCTION(DestroySpMat);
  FUNCTION(CreateDnVec);
  FUNCTION(DestroyDnVec);
  FUNCTION(DnVecSetValues);
  FUNCTION(SpMV_bufferSize);
  FUNCTION(SpMV);
};

const Cusparse &cusparse() {
  static const Cusparse opened;
  return opened;
}

struct Plan {
  whorl_backend *backend;
  cusparseHandle_t handle;
  cusparseSpMatDescr_t matrix;
  cusparseDnVecDescr_t x, out;
  void *scratch;
};

void destroy_plan(void *kept) {
  auto *plan = static_cast<Plan *>(kept);
  enter_device(plan->backend);
  for (cusparseDnVecDescr_t vector : {plan->x, plan->out}) {
    if (vector) {
      cusparse().DestroyDnVec(vector);
    }
  }
  if (plan->matrix) {
    cusparse().DestroySpMat(plan->matrix);
  }
  if (plan->handle) {
    cusparse().Destroy(plan->handle);
  }
  if (plan->scratch) {
    plan->backend->release(plan->backend, plan->scratch);
  }
  delete plan;
}

bool sparse_ok(whorl_backend *backend, cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS && backend->fault == WHORL_FAULT_NONE) {
    backend->fault = status == CUSPARSE_STATUS_ALLOC_FAILED ? WHORL_FAULT_MEMORY : WHORL_FAULT_DEVICE;
    (void)snprintf(backend->fault_detail, sizeof backend->fault_detail, "cuSPARSE: %s",
                   cusparse().GetErrorString(status));
  }
  return backend->fault == WHORL_FAULT_NONE;
}

} // namespace

void whorl_cuda_multiply(whorl_backend *backend, csr_matrix *matrix, bool is_double, double scale,
                         const void *x, void *out) {
  const Cusparse &sparse = cusparse();
  if (!sparse.library) {
    backend->fault = WHORL_FAULT_DEVICE;
    (void)snprintf(backend->fault_detail, sizeof backend->fault_detail,
                   "CSR storage needs cuSPARSE, and %s cannot be loaded (install it, or use stencil storage)",
                   LIBRARY);
    return;
  }
  cudaStream_t stream = enter_device(backend);
  const cudaDataType type = is_double ? CUDA_C_64F : CUDA_C_32F;
  const double doubles[4] = {scale};
  const float floats[4] = {static_cast<float>(scale)};
  const void *alpha = is_double ? static_cast<const void *>(doubles) : floats;
  const void *beta = is_double ? static_cast<const void *>(doubles + 2) : floats + 2;
  constexpr auto AS_IS = CUSPARSE_OPERATION_NON_TRANSPOSE;
  constexpr auto REPEATABLE = CUSPARSE_SPMV_CSR_ALG2;
  void *in = const_cast<void *>(x);

  auto *plan = static_cast<Plan *>(matrix->plan);
  if (!plan) {
    plan = new (std::nothrow) Plan{backend, nullptr, nullptr, nullptr, nullptr, nullptr};
    if (!plan) {
      cuda_ok(backend, cudaErrorMemoryAllocation);
      return;
    }
    const cusparseIndexType_t index = matrix->wide ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I;
    size_t bytes = 0;
    if (sparse_ok(backend, sparse.Create(&plan->handle)) &&
        sparse_ok(backend, sparse.SetStream(plan->handle, stream)) &&
        sparse_ok(backend, sparse.CreateCsr(&plan->matrix, matrix->rows, matrix->rows, matrix->entries,
                                            matrix->offsets, matrix->columns, matrix->values, index, index,
                                            CUSPARSE_INDEX_BASE_ZERO, type)) &&
        sparse_ok(backend, sparse.CreateDnVec(&plan->x, matrix->rows, in, type)) &&
        sparse_ok(backend, sparse.CreateDnVec(&plan->out, matrix->rows, out, type)) &&
        sparse_ok(backend, sparse.SpMV_bufferSize(plan->handle, AS_IS, alpha, plan->matrix, plan->x, beta,
                                                  plan->out, type, REPEATABLE, &bytes))) {
      plan->scratch = backend->allocate(backend, bytes);
    }
    if (!plan->scratch) {
      destroy_plan(plan);
      return;
    }
    matrix->plan = plan;
    matrix->destroy_plan = destroy_plan;
  }
  sparse_ok(backend, sparse.DnVecSetValues(plan->x, in));
  sparse_ok(backend, sparse.DnVecSetValues(plan->out, out));
  sparse_ok(backend, sparse.SpMV(plan->handle, AS_IS, alpha, plan->matrix, plan->x, beta, plan->out, type,
                                 REPEATABLE, plan->scratch));
}
