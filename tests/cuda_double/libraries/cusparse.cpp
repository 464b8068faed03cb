// cuSPARSE's product of a CSR matrix and a vector, in double precision on the default stream, for
// the peer of `tesela bench cg`.

#include <cusparse.h>

#include <map>

#include "tests/cuda_double/libraries/arguments.hpp"

using namespace cuda_double;

namespace {

constexpr std::size_t workspace_bytes = 1024;

/// A matrix, or a vector, which has no starts.
struct Description {
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t entries;
  const void* values;
  const void* starts = nullptr;
  const void* columns = nullptr;
};

auto& descriptions = immortal<std::map<const void*, Description>>();

template <class Body>
cusparseStatus_t sparse_call(const char* function, Body body) {
  return library_call(function, CUSPARSE_STATUS_EXECUTION_FAILED, body);
}

template <class Handle>
void describe(Handle* handle, cudaDataType type, const Description& description) {
  require(type == CUDA_R_64F, "the double has only CUDA_R_64F");
  *handle = static_cast<Handle>(new_handle());
  descriptions.emplace(*handle, description);
}

const Description& described(const void* handle) {
  require(descriptions.contains(handle), "the descriptor is destroyed or was never created");
  return descriptions.at(handle);
}

cusparseStatus_t forget(const char* function, const void* handle) {
  return sparse_call(function, [&] {
    described(handle);
    descriptions.erase(handle);
  });
}

/// The arguments that the three functions of a product share.
struct Product {
  cusparseHandle_t handle;
  cusparseOperation_t op;
  const void* alpha;
  cusparseConstSpMatDescr_t a;
  cusparseConstDnVecDescr_t x;
  const void* beta;
  cusparseDnVecDescr_t y;
  cudaDataType type;

  [[nodiscard]] Launch check() const {
    require(op == CUSPARSE_OPERATION_NON_TRANSPOSE && type == CUDA_R_64F,
            "the double has only the plain product in CUDA_R_64F");
    require_host("alpha", alpha);
    require_host("beta", beta);
    require(described(a).starts != nullptr && described(x).rows == described(a).cols &&
                described(y).rows == described(a).rows,
            "the sizes do not match");
    return {Kind::cusparse, handle};
  }

  void queue(void* workspace) const {
    Launch launch = check();
    launch.scratch({workspace, workspace_bytes});
    const Description& matrix = described(a);
    const auto* const starts = launch.read<int>("the row offsets", matrix.starts, matrix.rows + 1);
    const auto* const columns = launch.read<int>("the columns", matrix.columns, matrix.entries);
    const auto* const values = launch.read<double>("the values", matrix.values, matrix.entries);
    const auto* const in = launch.read<double>("x", described(x).values, matrix.cols);
    double* const out =
        launch.write<double>({"y", described(y).values, matrix.rows, 1, matrix.rows}).data;
    launch.queue([=, rows = matrix.rows, factor = *static_cast<const double*>(alpha),
                  kept = *static_cast<const double*>(beta)] {
      for (std::int64_t row = 0; row < rows; ++row) {
        double sum = 0;
        for (int k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * in[columns[k]];
        out[row] = factor * sum + (kept == 0 ? 0 : kept * out[row]);
      }
    });
  }
};

}  // namespace

cusparseStatus_t cusparseCreate(cusparseHandle_t* handle) {
  return sparse_call(
      __func__, [&] { *handle = static_cast<cusparseHandle_t>(create_handle(Kind::cusparse)); });
}

cusparseStatus_t cusparseDestroy(cusparseHandle_t handle) {
  return sparse_call(__func__, [&] { destroy_handle(Kind::cusparse, handle); });
}

cusparseStatus_t cusparseCreateCsr(cusparseSpMatDescr_t* spMatDescr, int64_t rows, int64_t cols,
                                   int64_t nnz, void* csrRowOffsets, void* csrColInd,
                                   void* csrValues, cusparseIndexType_t csrRowOffsetsType,
                                   cusparseIndexType_t csrColIndType, cusparseIndexBase_t idxBase,
                                   cudaDataType valueType) {
  return sparse_call(__func__, [&] {
    require(csrRowOffsetsType == CUSPARSE_INDEX_32I && csrColIndType == CUSPARSE_INDEX_32I &&
                idxBase == CUSPARSE_INDEX_BASE_ZERO,
            "the double has only 32-bit indices from 0");
    describe(spMatDescr, valueType, {rows, cols, nnz, csrValues, csrRowOffsets, csrColInd});
  });
}

cusparseStatus_t cusparseCreateDnVec(cusparseDnVecDescr_t* dnVecDescr, int64_t size, void* values,
                                     cudaDataType valueType) {
  return sparse_call(__func__, [&] { describe(dnVecDescr, valueType, {size, 1, size, values}); });
}

cusparseStatus_t cusparseDestroySpMat(cusparseConstSpMatDescr_t spMatDescr) {
  return forget(__func__, spMatDescr);
}

cusparseStatus_t cusparseDestroyDnVec(cusparseConstDnVecDescr_t dnVecDescr) {
  return forget(__func__, dnVecDescr);
}

#define PARAMETERS                                                                      \
  cusparseHandle_t handle, cusparseOperation_t opA, const void *alpha,                  \
      cusparseConstSpMatDescr_t matA, cusparseConstDnVecDescr_t vecX, const void *beta, \
      cusparseDnVecDescr_t vecY, cudaDataType computeType, cusparseSpMVAlg_t /*alg*/
#define PRODUCT (Product{handle, opA, alpha, matA, vecX, beta, vecY, computeType})

cusparseStatus_t cusparseSpMV_bufferSize(PARAMETERS, size_t* bufferSize) {
  return sparse_call(__func__, [&] {
    std::ignore = PRODUCT.check();
    *bufferSize = workspace_bytes;
  });
}

#if CUSPARSE_VERSION >= 12300
cusparseStatus_t cusparseSpMV_preprocess(PARAMETERS, void* externalBuffer) {
  return sparse_call(__func__, [&] { PRODUCT.check().scratch({externalBuffer, workspace_bytes}); });
}
#endif

cusparseStatus_t cusparseSpMV(PARAMETERS, void* externalBuffer) {
  return sparse_call(__func__, [&] { PRODUCT.queue(externalBuffer); });
}
