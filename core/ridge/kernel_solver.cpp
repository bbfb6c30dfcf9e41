#include "core/ridge/kernel_solver.h"

#include <cassert>

namespace gac {

template <class T>
std::unique_ptr<RidgeSolver> makeKernelSolver(const MatrixX<T>& kernel, TestKernelFactory<T> makeTestKernel,
                                              const RowGroups& groups, double ridge) {
    assert(kernel.rows() == kernel.cols() && groups.size() <= kernel.rows());
    return discardIfUnusable(std::make_unique<KernelSolver<T>>(kernel, std::move(makeTestKernel), groups, ridge));
}

template std::unique_ptr<RidgeSolver> makeKernelSolver(const Matrix&, TestKernelFactory<double>, const RowGroups&,
                                                       double);
template std::unique_ptr<RidgeSolver> makeKernelSolver(const MatrixX<DoubleDouble>&, TestKernelFactory<DoubleDouble>,
                                                       const RowGroups&, double);

} // namespace gac
