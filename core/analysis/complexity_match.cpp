#include "core/analysis/complexity_match.h"

#include "core/base/format.h"
#include "core/sweep/statistics/sweep_results.h"
#include "core/sweep/sweep_runner.h"

namespace gac {
namespace {

SweepResults evaluateSweeps(Experiment experiment, const std::vector<Sweep>& sweeps, const Measures& measures,
                            SourceCache& sources) {
    experiment.sweeps = sweeps;
    experiment.measures = measures;
    const auto table = std::make_shared<ResultTable>(makePlan(experiment, sources));
    runTrials({table});
    return SweepResults(table);
}

class ComplexitySearch {
public:
    ComplexitySearch(const Experiment& experiment, double targetGac, SourceCache& sources)
        : experiment_(experiment), sources_(sources), targetGac_(targetGac),
          parameter_(getDeclaredParameter(experiment.settings, getSweptKeys(experiment).front())) {}

    ComplexityMatch findMatch() {
        std::vector<double> grid;
        for (const Settings& point : getSweepPoints(experiment_.sweeps[0], experiment_.settings))
            grid.push_back(point.getNumber(parameter_.key));
        std::ranges::sort(grid);
        grid.erase(std::unique(grid.begin(), grid.end()), grid.end());
        evaluateValues(grid);
        if (gacByValue_.empty())
            throw InputError(missingReason_.copyWithPrefix("GAC is missing at every sweep point: "));
        if (!findCrossing() && parameter_.key.type == ValueType::Real && parameter_.slider.spacing == Spacing::Log &&
            grid.back() > 0)
            evaluateOutsideRange(*std::ranges::upper_bound(grid, 0.0), grid.back());
        const auto computeDistance = [&](const Evaluation& evaluation) {
            return std::abs(evaluation.second - targetGac_);
        };
        const double tolerance = parameter_.isInteger() ? integerMatchTolerance : realMatchTolerance;
        std::optional<ComplexityMatch::Jump> firstJump;
        while (findCrossing()) {
            for (int iteration = 0; iteration < 40 && refineCrossing(iteration); ++iteration) {}
            const auto [before, after] = *findCrossing();
            if (const Evaluation best = std::ranges::min(before, after, {}, computeDistance);
                computeDistance(best) <= tolerance)
                return {true, best.first, best.second, computeGacRange()};
            firstJump = firstJump.value_or(ComplexityMatch::Jump{after.first, before.second, after.second});
            searchStart_ = after.first;
        }
        const Evaluation best = *std::ranges::min_element(gacByValue_, {}, computeDistance);
        return {computeDistance(best) < 1e-9, best.first, best.second, computeGacRange(), firstJump};
    }

private:
    /// A parameter value and its mean GAC.
    using Evaluation = std::pair<double, double>;

    Interval computeGacRange() const {
        const auto [low, high] =
            std::ranges::minmax_element(gacByValue_, {}, [](const auto& evaluation) { return evaluation.second; });
        return {low->second, high->second};
    }

    void evaluateValues(const std::vector<double>& values) {
        const SweepResults results =
            evaluateSweeps(experiment_, {ValueListSweep{parameter_.key, values}}, {&gacMeasure}, sources_);
        for (int pointIndex = 0; pointIndex < std::ssize(values); ++pointIndex) {
            if (const SummaryStatistics& summary = results.getSummary(pointIndex, &gacMeasure);
                !std::isnan(summary.mean))
                gacByValue_[values[pointIndex]] = summary.mean;
            else
                missingReason_ = results.getMissingReason(pointIndex, &gacMeasure);
        }
    }

    void evaluateOutsideRange(double low, double high) {
        std::vector<double> values;
        for (const double factor : {10.0, 1e2, 1e3, 1e4})
            for (const double value : {low / factor, high * factor})
                if (parameter_.domain.contains(value))
                    values.push_back(value);
        if (!values.empty())
            evaluateValues(values);
    }

    std::optional<std::array<Evaluation, 2>> findCrossing() const {
        const auto first = std::adjacent_find(
            gacByValue_.lower_bound(searchStart_), gacByValue_.end(),
            [&](const auto& a, const auto& b) { return (a.second - targetGac_) * (b.second - targetGac_) <= 0; });
        if (first == gacByValue_.end())
            return std::nullopt;
        return std::array<Evaluation, 2>{*first, *std::next(first)};
    }

    /// Performs one step of the false position method, and returns whether it added an entry to `gacByValue_`. Bisects
    /// instead if `iteration` % 3 == 2, so that both ends of the bracket converge.
    bool refineCrossing(int iteration) {
        const auto bracket = findCrossing();
        if (!bracket)
            return false;
        const auto [a, b] = *bracket;
        if (std::min(std::abs(a.second - targetGac_), std::abs(b.second - targetGac_)) < 1e-9 ||
            b.first - a.first < 1e-6 * b.first)
            return false;
        const double fraction = iteration % 3 == 2 ? 0.5 : (targetGac_ - a.second) / (b.second - a.second);
        double value =
            a.first > 0 ? a.first * std::pow(b.first / a.first, fraction) : std::lerp(a.first, b.first, fraction);
        if (parameter_.isInteger()) {
            if (b.first - a.first < 2)
                return false;
            value = std::clamp(std::round(value), a.first + 1, b.first - 1);
        }
        const std::size_t previousCount = gacByValue_.size();
        evaluateValues({value});
        return gacByValue_.size() > previousCount;
    }

    const Experiment& experiment_;
    SourceCache& sources_;
    double targetGac_;
    const Parameter& parameter_;
    std::map<double, double> gacByValue_;
    /// The lowest parameter value that is still searched. All crossings of `targetGac_` below it are discontinuities.
    double searchStart_ = -HUGE_VAL;
    Diagnostic missingReason_;
};

} // namespace

std::string describeMismatch(const ComplexityMatch& match) {
    if (match.jump)
        return formatText("GAC jumps from {} to {} at {}", formatMeasureValue(match.jump->gacBefore),
                          formatMeasureValue(match.jump->gacAfter), match.jump->value);
    return formatText("GAC ranges only from {} to {}", formatMeasureValue(match.gacRange.low),
                      formatMeasureValue(match.gacRange.high));
}

ComplexityMatch matchComplexity(const Experiment& experiment, double targetGac, SourceCache& sources) {
    if (getSweptKeys(experiment).size() != 1)
        throw InputError(DiagnosticCode::ConflictingSettings,
                         formatText("matching requires exactly 1 swept parameter, got {} in experiment {}",
                                    getSweptKeys(experiment).size(), quoteText(experiment.name)));
    const bool isImported = usesImportedRuns(experiment.settings);
    const Experiment resolvedExperiment = isImported ? makePlan(experiment, sources)->experiment : experiment;
    return ComplexitySearch(resolvedExperiment, targetGac, sources).findMatch();
}

std::vector<double> computeMeasureMeans(Experiment experiment, const Settings& settings, const Measures& measures,
                                        SourceCache& sources) {
    experiment.settings = settings;
    const SweepResults results = evaluateSweeps(std::move(experiment), {}, measures, sources);
    std::vector<double> means;
    for (const Measure* measure : measures)
        means.push_back(results.getSummary(0, measure).mean);
    return means;
}

} // namespace gac
