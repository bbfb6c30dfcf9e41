#include "core/math/nearest_rows.h"

#include "core/math/distances.h"
#include "core/math/gemm.h"

#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cassert>

namespace gac {
namespace {

using NeighborCandidates = std::vector<std::pair<double, std::int32_t>>;

/// An error bound for estimated squared distances. Two estimates that differ by more than the bound are ordered
/// correctly.
struct DistanceTolerance {
    double absolute = 0, relative = 0;

    double computeErrorBound(double squaredDistance) const { return absolute + relative * std::abs(squaredDistance); }
};

/// Estimates squared distances as ‖a‖² − 2a·b + ‖b‖² in precision T, using one matrix product. Distances that differ by
/// less than the DistanceTolerance may be misordered.
template <class T>
class DistanceEstimator {
public:
    DistanceEstimator(const Matrix& train, const Matrix& queries) {
        for (Index j = 0; j < train.cols(); ++j)
            if ((train.col(j).array() != train(0, j)).any()) // Constant columns do not affect the ranking.
                varyingColumns_.push_back(j);
        center_ = train.colwise().mean();
        double maxDeviation = std::numeric_limits<double>::min();
        for (const Matrix* rows : {&train, &queries})
            for (Index j = 0; j < train.cols(); ++j)
                maxDeviation = std::max(maxDeviation, (rows->col(j).array() - center_[j]).abs().maxCoeff());
        scale_ = std::ldexp(1, std::ilogb(maxDeviation));
        train_ = centerAndScale(train);
        trainSquaredNorms_ = computeRowSquaredNorms(train.rowwise() - center_);
    }

    /// Calls visitQuery(query index, estimated squared distances, tolerance) for each row of `queries`.
    template <class Visitor>
    void forEachQuery(const ConstMatrixRef& queries, Visitor visitQuery) const {
        const MatrixX<T> innerProducts = computeProduct(train_, MatrixX<T>(centerAndScale(queries).transpose()));
        const Vector querySquaredNorms = computeRowSquaredNorms(queries.rowwise() - center_);
        // The matrix product sums blocks of at most 192 terms. The error of each of two compared estimates is at most
        // relativeError × (‖a‖² + ‖b‖²), and ‖a‖² + ‖b‖² ≤ 3‖b‖² + 2‖a − b‖². The bound also covers the rounding of the
        // direct differences, and underflow.
        const auto featureCount = double(center_.size());
        const double relativeError =
            (std::min(featureCount, 192.0) + featureCount / 192 + 4) * std::numeric_limits<T>::epsilon() +
            1e-15 * featureCount;
        const double underflowError = 100 * featureCount * std::numeric_limits<T>::min() * scale_ * scale_;
        Vector estimates;
        for (Index q = 0; q < queries.rows(); ++q) {
            estimates = (trainSquaredNorms_.array() + querySquaredNorms[q]) -
                        2 * scale_ * scale_ * innerProducts.col(q).array().template cast<double>();
            visitQuery(q, estimates,
                       DistanceTolerance{3 * relativeError * querySquaredNorms[q] + underflowError, 2 * relativeError});
        }
    }

private:
    MatrixX<T> centerAndScale(const ConstMatrixRef& rows) const {
        MatrixX<T> result = allocateMatrix<T>(rows.rows(), std::ssize(varyingColumns_));
        forEachBlockInParallel(result.cols(), getColumnsPerTask(rows.rows()), [&](IndexRange columnSpan) {
            for (Index k = columnSpan.start; k < columnSpan.end(); ++k)
                result.col(k) = ((rows.col(varyingColumns_[k]).array() - center_[varyingColumns_[k]]) * (1 / scale_))
                                    .template cast<T>();
        });
        return result;
    }

    std::vector<Index> varyingColumns_;
    Eigen::RowVectorXd center_;
    double scale_; ///< A power of 2 that scales the features into the range of T.
    MatrixX<T> train_;
    Vector trainSquaredNorms_;
};

/// Returns an upper bound on the k-th smallest of `values`, where k is `neighborCount`: the k-th smallest of the minima
/// of `groupCount` disjoint groups, or infinity if `values.size()` < 2 × `groupCount`.
double computeOrderStatisticBound(const Eigen::Ref<Vector>& values, Index neighborCount) {
    const Index groupCount = countBlocks(2 * neighborCount, 16) * 16;
    if (values.size() < 2 * groupCount)
        return HUGE_VAL;
    Vector groupMinima(groupCount);
    for (Index firstGroup = 0; firstGroup < groupCount; firstGroup += 16) {
        Eigen::Vector<double, 16> minima = values.segment<16>(firstGroup);
        for (Index start = firstGroup + groupCount; start + 16 <= values.size(); start += groupCount)
            minima = minima.cwiseMin(values.segment<16>(start));
        groupMinima.segment<16>(firstGroup) = minima;
    }
    std::nth_element(groupMinima.begin(), groupMinima.begin() + neighborCount - 1, groupMinima.end());
    return groupMinima[neighborCount - 1];
}

/// Ranks the neighbors of one query at a time by estimated distance. Estimates that are within the DistanceTolerance of
/// each other are recomputed with computeDirectSquaredDistances().
class NeighborRanker {
public:
    NeighborRanker(const TrainTestMatrices& x, Split split, NeighborRanking& ranking)
        : x_(x), split_(split), ranking_(ranking) {}

    void rankQuery(Index queryIndex, Eigen::Ref<Vector> squaredDistances, DistanceTolerance tolerance) {
        if (split_ == Split::Train)
            squaredDistances[queryIndex] = -std::numeric_limits<double>::max();
        const double bound = computeOrderStatisticBound(squaredDistances, ranking_.rows()),
                     limit = bound + 2 * tolerance.computeErrorBound(bound);
        filterBuffer_.resize(squaredDistances.size());
        auto end = filterBuffer_.begin();
        for (Index start = 0; start < squaredDistances.size(); start += 16) {
            if (start + 16 <= squaredDistances.size() && squaredDistances.segment<16>(start).minCoeff() > limit)
                continue;
            for (Index row = start; row < std::min(start + 16, squaredDistances.size()); ++row) {
                *end = {squaredDistances[row], std::int32_t(row)};
                end += squaredDistances[row] > limit ? 0 : 1;
            }
        }
        candidates_.assign(filterBuffer_.begin(), end);
        sortCandidates();
        if (tolerance.relative > 0 && resolveNearTies(queryIndex, tolerance))
            std::ranges::sort(candidates_);
        for (Index k = 0; k < ranking_.rows(); ++k)
            ranking_(k, queryIndex) = candidates_[k].second;
    }

private:
    /// Sorts `candidates_`. Up to `maxRankSortSize` candidates are sorted by counting the smaller elements (rank sort),
    /// which is vectorized and branch-free.
    void sortCandidates() {
        constexpr Index maxRankSortSize = 400;
        const Index count = std::ssize(candidates_);
        if (count > maxRankSortSize)
            return boost::sort::pdqsort_branchless(
                candidates_.begin(), candidates_.end(), [](const auto& a, const auto& b) {
                    return (a.first < b.first) | ((a.first == b.first) & (a.second < b.second));
                });
        squaredDistances_.assign(countBlocks(count, 8) * 8, HUGE_VAL);
        std::ranges::transform(candidates_, squaredDistances_.begin(), &NeighborCandidates::value_type::first);
        sorted_.assign(count, {0, -1});
        for (const auto& candidate : candidates_) {
            Index sortedIndex = 0;
            for (const double squaredDistance : squaredDistances_)
                sortedIndex += squaredDistance < candidate.first ? 1 : 0;
            while (sorted_[sortedIndex].second >= 0) // The sort is stable for equal distances.
                ++sortedIndex;
            sorted_[sortedIndex] = candidate;
        }
        std::swap(candidates_, sorted_);
    }

    /// Replaces each estimate in `candidates_` that is within `tolerance` of an adjacent estimate by the directly
    /// computed distance to query `queryIndex`. Returns whether any estimate was replaced.
    bool resolveNearTies(Index queryIndex, DistanceTolerance tolerance) {
        const auto isTiedWithNext = [&](Index k) {
            return k >= 0 && k + 1 < std::ssize(candidates_) &&
                   !(candidates_[k + 1].first - candidates_[k].first >
                     tolerance.computeErrorBound(candidates_[k + 1].first));
        };
        std::vector<Index> candidateIndices, rows;
        for (Index k = 0; k < ranking_.rows() || isTiedWithNext(k - 1); ++k) {
            if (isTiedWithNext(k - 1) || isTiedWithNext(k)) {
                candidateIndices.push_back(k);
                rows.push_back(candidates_[k].second);
            }
        }
        if (rows.empty())
            return false;
        const auto computeDistances = [&](const Matrix& trainRows) {
            return computeDirectSquaredDistances<double>(trainRows, x_[split_].middleRows(queryIndex, 1));
        };
        // An indexed gather costs more per row than a contiguous scan, so gather only if `rows` has fewer than 1/8 of
        // the rows of `x_.train`.
        const bool gathersRows = 8 * std::ssize(rows) < x_.train.rows();
        const Vector exactDistances = gathersRows ? computeDistances(x_.train(rows, Eigen::indexing::all))
                                                  : computeDistances(x_.train)(rows, Eigen::indexing::all).eval();
        for (Index i = 0; i < exactDistances.size(); ++i)
            candidates_[candidateIndices[i]].first = exactDistances[i];
        return true;
    }

    const TrainTestMatrices& x_;
    Split split_;
    NeighborRanking& ranking_;
    NeighborCandidates filterBuffer_, candidates_, sorted_;
    std::vector<double> squaredDistances_;
};

constexpr Index queryBlockSize = 192;

template <class T>
void rankByProducts(const TrainTestMatrices& x, Split split, NeighborRanking& ranking) {
    const DistanceEstimator<T> estimator(x.train, x[split]);
    forEachBlockInParallel(ranking.cols(), queryBlockSize, [&](IndexRange querySpan) {
        NeighborRanker ranker(x, split, ranking);
        estimator.forEachQuery(x[split].middleRows(querySpan.start, querySpan.size),
                               [&](Index q, Vector& squaredDistances, DistanceTolerance tolerance) {
                                   throwIfCancelled();
                                   ranker.rankQuery(querySpan.start + q, squaredDistances, tolerance);
                               });
    });
}

void rankByDifferences(const TrainTestMatrices& x, Split split, NeighborRanking& ranking) {
    forEachBlockInParallel(ranking.cols(), queryBlockSize, [&](IndexRange querySpan) {
        NeighborRanker ranker(x, split, ranking);
        Matrix squaredDistances =
            computeDirectSquaredDistances<double>(x.train, x[split].middleRows(querySpan.start, querySpan.size));
        for (Index q = 0; q < querySpan.size; ++q) {
            throwIfCancelled();
            ranker.rankQuery(querySpan.start + q, squaredDistances.col(q), {});
        }
    });
}

} // namespace

NeighborRanking findNearestRows(const TrainTestMatrices& x, Split split, Index neighborCount) {
    assert(neighborCount > 0 && neighborCount <= x.train.rows());
    const double maxAbsValue = x.train.lpNorm<Eigen::Infinity>();
    // Scale up `x` if its squared distances would underflow to 0 and tie. Scaling by a power of 2 preserves the order
    // of the distances.
    if (maxAbsValue > 0 && maxAbsValue < 0x1p-300)
        return findNearestRows({0x1p300 * x.train, 0x1p300 * x.test}, split, neighborCount);
    NeighborRanking ranking(neighborCount, x[split].rows());
    if (x.train.cols() < 8 || std::max(maxAbsValue, x[split].lpNorm<Eigen::Infinity>()) > 0x1p400)
        rankByDifferences(x, split, ranking);
    else if (x.train.cols() > 64 && neighborCount <= 32 &&
             x.train.rows() > 100 * neighborCount) // Beyond these limits, resolveNearTies() is too slow for float.
        rankByProducts<float>(x, split, ranking);
    else
        rankByProducts<double>(x, split, ranking);
    return ranking;
}

} // namespace gac
