#include "core/io/table/summary_rows.h"

#include "core/math/statistics.h"
#include "core/platform/thread_pool.h"

#include <QRegularExpression>
#include <numeric>

namespace gac {
namespace {

enum class SummaryLabel { None, Total, Mean, Other };

SummaryLabel classifySummaryLabel(const std::string& cell) {
    constexpr auto options = QRegularExpression::CaseInsensitiveOption | QRegularExpression::UseUnicodePropertiesOption;
    static const QRegularExpression totalPattern(
        R"(\b(sub-?)?tota+le?s?\b|^(sum|summe|suma|somme|gesamt\w*|insgesamt|all|overall|Σ|合計|合计|итого)\W*$)",
        options);
    static const QRegularExpression meanPattern(
        R"(^(overall |grand )?(mean|average|avg|mittel(wert)?|durchschnitt|moyenne|media|promedio|Ø|平均|среднее)\W*$)",
        options);
    static const QRegularExpression otherPattern(
        R"(^(median|min(imum)?|max(imum)?|count|n|s\.?d|std|st(d|andard)?\.? ?dev(iation)?|var(iance)?)\W*$)", options);
    if (cell.size() > 40)
        return SummaryLabel::None;
    const QString label = QString::fromStdString(cell);
    return label.contains(totalPattern)   ? SummaryLabel::Total
           : label.contains(meanPattern)  ? SummaryLabel::Mean
           : label.contains(otherPattern) ? SummaryLabel::Other
                                          : SummaryLabel::None;
}

/// Returns the maximum rounding error of `value` as displayed: half a unit in its last nonzero decimal digit, at most
/// 0.5.
double estimateDisplayRounding(double value) {
    double unit = value == 0 ? 1 : std::min(1.0, std::pow(10, std::floor(std::log10(std::abs(value)))));
    while (unit > 1e-15 * std::abs(value) && std::abs(value / unit - std::round(value / unit)) > 1e-6)
        unit /= 10;
    return unit / 2;
}

class SummaryRowFinder {
public:
    SummaryRowFinder(const RawTable& table, Split split)
        : table_(table), beginRow_(split == Split::Train ? 0 : table.rowCount() - table.testRowCount),
          endRow_(split == Split::Train ? table.rowCount() - table.testRowCount : table.rowCount()) {}

    std::vector<double> findSummaryLineNumbers() {
        constexpr std::size_t minRowCount = 5, maxEndRowCount = 12;
        if (endRow_ - beginRow_ < minRowCount)
            return {};
        findSummaryLabels();
        std::size_t firstRow = beginRow_, lastRow = endRow_ - 1;
        while (firstRow < lastRow && labels_.contains(firstRow))
            ++firstRow;
        while (firstRow < lastRow && labels_.contains(lastRow))
            --lastRow;
        std::set<std::size_t> rows;
        std::size_t blockStart = beginRow_;
        for (const auto& [row, label] : labels_) {
            const bool isAtEnd = row < std::min(firstRow, beginRow_ + maxEndRowCount) ||
                                 (row > lastRow && row + maxEndRowCount >= endRow_);
            if ((isAtEnd && isSummaryRow(row, label, beginRow_, endRow_)) ||
                (label == SummaryLabel::Total && isSummaryRow(row, label, blockStart, row)))
                rows.insert(row);
            blockStart = label == SummaryLabel::Total ? row + 1 : blockStart;
        }
        for (const std::size_t row : {firstRow, lastRow})
            if (isSummaryRow(row, SummaryLabel::None, beginRow_, endRow_))
                rows.insert(row);
        std::vector<double> lines;
        lines.reserve(rows.size());
        for (const std::size_t row : rows)
            lines.push_back(double(table_.lineNumbers[row]));
        return lines;
    }

private:
    /// Fills `labels_`. A token that occurs more than `maxCount` times in a column is a category, such as the grade
    /// "average", and not a SummaryLabel.
    void findSummaryLabels() {
        constexpr std::size_t labelColumnCount = 3;
        for (const RawColumn& column :
             std::span(table_.columns).first(std::min(table_.columns.size(), labelColumnCount))) {
            std::vector<SummaryLabel> tokenLabels;
            for (const RawColumn::Token& token :
                 std::span(column.tokens).first(std::min(column.tokens.size(), RawColumn::maxTokenCount))) {
                const SummaryLabel label = classifySummaryLabel(token.spelling);
                const std::size_t maxCount = label == SummaryLabel::Total ? table_.rowCount() / 3 + 1
                                             : table_.testRowCount > 0    ? 2
                                                                          : 1;
                tokenLabels.push_back(token.occurrenceCount <= maxCount ? label : SummaryLabel::None);
            }
            for (std::size_t row = beginRow_; row < endRow_ && !tokenLabels.empty(); ++row)
                if (const auto id = std::size_t(column.getTokenId(row));
                    id < tokenLabels.size() && tokenLabels[id] != SummaryLabel::None)
                    labels_.emplace(row, tokenLabels[id]);
        }
    }

    /// Returns whether at least half of the numbers in `row` match the statistic that `label` selects, computed over
    /// the unlabeled rows in [beginRow, endRow). For SummaryLabel::None, more than half must match the column sum, or
    /// all the sum or the mean with `falseMatchProbability` < 1e-4.
    bool isSummaryRow(std::size_t row, SummaryLabel label, std::size_t beginRow, std::size_t endRow) const {
        constexpr std::size_t maxColumnCount = 50;
        Index columnCount = 0, matchCount = 0, meanCount = 0;
        // The estimated probability that a data row matches the column means by chance.
        double falseMatchProbability = 1;
        for (const RawColumn& column :
             std::span(table_.columns).first(std::min(table_.columns.size(), maxColumnCount))) {
            throwIfCancelled();
            const double value = column.numbers[row];
            if (!std::isfinite(value))
                continue;
            std::vector<double> values = collectUnlabeledValues(column, beginRow, endRow, row);
            const bool isInformative = std::ranges::count_if(values, [](double other) { return other != 0; }) >=
                                       (label == SummaryLabel::None ? 5 : 2);
            if (!isInformative)
                continue;
            ++columnCount;
            const double sum = std::reduce(values.begin(), values.end()), mean = sum / double(values.size());
            const double rounding = estimateDisplayRounding(value);
            const auto matchesStatistic = [&](double statistic) {
                return std::abs(value - statistic) <= rounding + 1e-3 * std::abs(statistic);
            };
            if (label == SummaryLabel::None) {
                const auto [low, high] = std::ranges::minmax(values);
                matchCount += std::abs(value - sum) < 1e-3 * std::abs(sum);
                const bool isMean = high > low && std::abs(value - mean) <= rounding + 1e-12 * std::abs(mean);
                meanCount += isMean;
                falseMatchProbability *= isMean ? std::min(1.0, 4 * rounding / (high - low)) : 1;
            } else if (label == SummaryLabel::Other) {
                matchCount += std::ranges::any_of(computeDescriptiveStatistics(values), matchesStatistic);
            } else {
                matchCount += matchesStatistic(sum) ||
                              (matchesStatistic(mean) && (label == SummaryLabel::Mean || endRow == endRow_));
            }
        }
        if (label != SummaryLabel::None)
            return columnCount > 0 && 2 * matchCount >= columnCount;
        return 2 * matchCount > columnCount ||
               (meanCount + matchCount >= columnCount && falseMatchProbability < 1e-4 && columnCount >= 2);
    }

    std::vector<double> collectUnlabeledValues(const RawColumn& column, std::size_t beginRow, std::size_t endRow,
                                               std::size_t excludedRow) const {
        std::vector<double> values;
        values.reserve(endRow - beginRow);
        auto nextLabel = labels_.lower_bound(beginRow);
        for (std::size_t row = beginRow; row < endRow; ++row) {
            if (nextLabel != labels_.end() && nextLabel->first == row)
                ++nextLabel;
            else if (row != excludedRow && std::isfinite(column.numbers[row]))
                values.push_back(column.numbers[row]);
        }
        return values;
    }

    static std::vector<double> computeDescriptiveStatistics(std::vector<double>& values) {
        const auto count = double(values.size());
        const auto [low, high] = std::ranges::minmax(values);
        const double deviation = computeStandardError(values) * std::sqrt(count),
                     populationDeviation = deviation * std::sqrt((count - 1) / count);
        return {low, high, count, deviation, populationDeviation, deviation * deviation, computeMedian(values)};
    }

    const RawTable& table_;
    std::size_t beginRow_, endRow_;
    std::map<std::size_t, SummaryLabel> labels_; ///< The summary label of each labeled row, keyed by row index.
};

} // namespace

std::vector<double> findSummaryLines(const RawTable& table, Split split) {
    return SummaryRowFinder(table, split).findSummaryLineNumbers();
}

} // namespace gac
