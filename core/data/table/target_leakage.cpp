#include "core/data/table/target_leakage.h"

#include "core/platform/thread_pool.h"

namespace gac {
namespace {

using FeatureColumns = std::vector<const TablePlan::Column*>;

constexpr Index minLeakageRowCount = 20;

/// Returns at most 1000 evenly spaced indices into `table.rows`. To bound the cost, the sample is limited to 1e6 cells,
/// but to no fewer than 40 rows.
std::vector<Index> sampleRowIndices(const EncodedTable& table) {
    const Index rowCount = table.getTrainFileRowCount();
    const Index sampleSize =
        std::min(rowCount, std::clamp<Index>(1'000'000 / std::ssize(table.plan.columns), 40, 1000));
    std::vector<Index> indices(sampleSize);
    for (Index i = 0; i < sampleSize; ++i)
        indices[i] = i * rowCount / sampleSize;
    return indices;
}

/// Returns whether, on the rows in `sample`, the target is a function of `column` whose log probability under a random
/// permutation of the target is below `maxLogProbability`.
bool determinesTarget(const EncodedTable& table, const TablePlan::Column& column, const std::vector<Index>& sample) {
    constexpr double maxLogProbability = -12;
    // A comparable cell value: (token index, 0) for text, or (-1, value) for a number.
    using Key = std::pair<int, double>;
    const bool isCategory = column.usage.role == ColumnRole::Category, hasClasses = !table.classNames.empty();
    std::map<Key, double> targets;
    std::map<double, Index> targetCounts;
    Index rowCount = 0;
    // Returns whether the target is monotone in the column's value, or each class occupies a single interval of values.
    const auto isMonotoneOrSeparable = [&] {
        Index increaseCount = 0, decreaseCount = 0;
        for (auto entry = targets.begin(), next = std::next(entry); next != targets.end(); entry = next++) {
            increaseCount += next->second > entry->second;
            decreaseCount += next->second < entry->second;
        }
        return increaseCount == 0 || decreaseCount == 0 ||
               (hasClasses && increaseCount + decreaseCount < std::ssize(targetCounts));
    };
    for (const Index i : sample) {
        const std::size_t row = table.rows[i];
        const int tokenIndex = isCategory ? column.values.getTokenIndex(row) : -1;
        const double number = tokenIndex < 0 ? column.values.getNumber(row) : 0, target = table.responses[i];
        if (std::isnan(number))
            continue;
        if (targets.try_emplace({tokenIndex, number}, target).first->second != target)
            return false;
        ++targetCounts[target];
        ++rowCount;
        // Check at power-of-two row counts to reject non-monotone columns early.
        if (rowCount % 16 == 0 && std::has_single_bit(std::size_t(rowCount)) && !isCategory && !isMonotoneOrSeparable())
            return false;
    }
    if (rowCount < minLeakageRowCount || targetCounts.size() < 2 ||
        (isCategory ? 4 * std::ssize(targets) > rowCount : !isMonotoneOrSeparable()))
        return false;
    // `logProbability` is the logarithm of the probability that a random permutation of the target values passes the
    // checks above, multiplied by the number of columns (Bonferroni correction).
    double logProbability = std::log(double(table.plan.columns.size())) - std::lgamma(double(rowCount) + 1);
    for (const auto& [target, targetCount] : targetCounts)
        logProbability += std::lgamma(double(targetCount) + 1);
    logProbability += isCategory   ? double(targets.size()) * std::log(double(targetCounts.size()))
                      : hasClasses ? std::lgamma(double(targetCounts.size()) + 1)
                                   : 1;
    return logProbability < maxLogProbability;
}

/// Returns the indices of the columns of `x` that, with an intercept, fit `y` with a relative residual of at most 1e-3,
/// or an empty vector if no such columns are found. Uses forward selection with Gram–Schmidt orthogonalization.
std::vector<Index> findExactLinearFit(Matrix x, Vector y) {
    constexpr double maxRelativeResidual = 1e-3, minRelativeNorm = 1e-7;
    constexpr Index minDegreesOfFreedom = 15, maxExhaustiveColumnCount = 60, maxSparseColumnCount = 8;
    x.rowwise() -= x.colwise().mean().eval();
    y.array() -= y.mean();
    for (auto column : x.colwise())
        column.stableNormalize();
    y.stableNormalize();
    const Matrix unitColumns = x;
    const Vector unitTarget = y;
    const Index maxCount =
        std::min(x.rows() - minDegreesOfFreedom,
                 x.cols() <= maxExhaustiveColumnCount ? x.cols() : std::min(maxSparseColumnCount, x.rows() / 8));
    std::vector<Index> selected;
    Matrix basis(x.rows(), std::max<Index>(maxCount, 0));
    while (y.norm() > maxRelativeResidual) {
        throwIfCancelled();
        const Eigen::ArrayXd norms = x.colwise().norm();
        Index bestIndex = 0;
        const double gain =
            (norms > minRelativeNorm).select((x.transpose() * y).array().abs() / norms, 0).maxCoeff(&bestIndex);
        if (std::ssize(selected) >= maxCount || !(gain > 0))
            return {};
        const Vector direction = basis.col(std::ssize(selected)) = x.col(bestIndex).normalized();
        selected.push_back(bestIndex);
        y -= direction.dot(y) * direction;
        for (auto column : x.colwise())
            column -= direction.dot(column) * direction;
    }
    // Later selections can make a column in `selected` redundant. Compute `weights` by back substitution, and drop the
    // columns whose absolute weight is at most `maxRelativeResidual`.
    Vector weights(selected.size()), remainder = unitTarget;
    for (Index k = weights.size(); k-- > 0;) {
        weights[k] = basis.col(k).dot(remainder) / basis.col(k).dot(unitColumns.col(selected[k]));
        remainder -= weights[k] * unitColumns.col(selected[k]);
    }
    std::vector<Index> requiredColumns;
    for (Index k = 0; k < weights.size(); ++k)
        if (std::abs(weights[k]) > maxRelativeResidual)
            requiredColumns.push_back(selected[k]);
    std::ranges::sort(requiredColumns);
    return requiredColumns;
}

/// Returns the names of the `columns` whose weighted sum equals the target on the rows in `sample`. If
/// `takesLogarithms` is true, tests for a product of powers instead of a weighted sum.
StringList findDeterminingFormula(const EncodedTable& table, FeatureColumns columns, std::vector<Index> sample,
                                  bool takesLogarithms) {
    const auto transformValue = [&](double value) { return takesLogarithms ? std::log(value) : value; };
    const auto getValue = [&](const TablePlan::Column* column, Index i) {
        return transformValue(column->values.getNumber(table.rows[i]));
    };
    const auto isUsable = [&](double value) { return takesLogarithms ? value > 0 : !std::isnan(value); };
    std::erase_if(sample, [&](Index i) { return !isUsable(table.responses[i]); });
    // An unusable value is missing or, if `takesLogarithms` is true, not positive. Drop the columns with more than 25%
    // unusable values, and then the rows with any unusable value.
    std::erase_if(columns, [&](const TablePlan::Column* column) {
        return 4 * std::ranges::count_if(sample,
                                         [&](Index i) { return isUsable(column->values.getNumber(table.rows[i])); }) <
               3 * std::ssize(sample);
    });
    std::erase_if(sample, [&](Index i) {
        return !std::ranges::all_of(columns, [&](const TablePlan::Column* column) {
            return isUsable(column->values.getNumber(table.rows[i]));
        });
    });
    if (std::ssize(sample) < minLeakageRowCount || columns.size() < 2)
        return {};
    StringList names;
    for (const Index j :
         findExactLinearFit(Matrix::NullaryExpr(std::ssize(sample), std::ssize(columns),
                                                [&](Index i, Index k) { return getValue(columns[k], sample[i]); }),
                            Vector::NullaryExpr(std::ssize(sample),
                                                [&](Index i) { return transformValue(table.responses[sample[i]]); })))
        names.push_back(columns[j]->name());
    return names;
}

} // namespace

StringList findColumnsThatDetermineTarget(const EncodedTable& table) {
    const std::vector<Index> sample = sampleRowIndices(table);
    StringList names;
    FeatureColumns numericColumns;
    for (const TablePlan::Column& column : table.plan.columns) {
        throwIfCancelled();
        if (!table.plan.isFeature(column))
            continue;
        if (determinesTarget(table, column, sample))
            names.push_back(column.name());
        if (column.usage.role == ColumnRole::Number)
            numericColumns.push_back(&column);
    }
    for (const bool takesLogarithms : {false, true})
        if (names.empty() && table.classNames.empty())
            names = findDeterminingFormula(table, numericColumns, sample, takesLogarithms);
    return names;
}

} // namespace gac
