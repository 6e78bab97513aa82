#pragma once

// Only modules include this. OpenBLAS starts its threads as it is loaded, so a program that linked
// it could not limit them in time.
#include <cblas.h>

#include <cstddef>
#include <type_traits>

#include "core/matrix_view.h"

namespace fluxloop {

/// c = a b + keep c
template <typename A, typename B, typename T>
void multiply(MatrixView<A> a, MatrixView<B> b, MatrixView<T> c, std::type_identity_t<T> keep = 0) {
  const auto n = [](std::size_t size) { return static_cast<blasint>(size); };
  const auto call = [&](auto gemm) {
    gemm(CblasRowMajor, a.transposed ? CblasTrans : CblasNoTrans,
         b.transposed ? CblasTrans : CblasNoTrans, n(c.rows), n(c.columns), n(a.columns), 1, a.data,
         n(a.stride), b.data, n(b.stride), keep, c.data, n(c.stride));
  };
  if constexpr (std::is_same_v<T, float>) {
    call(cblas_sgemm);
  } else {
    call(cblas_dgemm);
  }
}

}  // namespace fluxloop
