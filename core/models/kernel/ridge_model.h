#pragma once

#include "core/base/lazy.h"
#include "core/models/family.h"
#include "core/ridge/solver.h"

namespace gac {

class KernelForm;
struct Dataset;

inline constexpr ModelCapabilities ridgeCapabilities{.hasSmoother = true,
                                                     .hasNorm = true,
                                                     .isLinearSmoother = true,
                                                     .hasRidgePath = true,
                                                     .hasSampleSizePath = true,
                                                     .supportsInputScale = true,
                                                     .hasCovariance = true};

Parameter makeRidgeParameter();
/// Returns a length scale that is proportional to `shape.typicalDistance`.
double suggestLengthScale(const DataShape& shape);
Parameter makeLengthScaleParameter(std::optional<TheoreticalTrend> trend,
                                   double (*suggestValue)(const DataShape&) = suggestLengthScale);

/// Returns a Diagnostic with `code`, `message`, `hint` and a QuickFix that multiplies `model.ridge` by 100.
Diagnostic makeRidgeDiagnostic(DiagnosticCode code, std::string message, std::string hint = "increase model.ridge");

/// The magnitudes of a ridge model's predictions, for each row of a split.
struct ScoreScales {
    Vector scores; ///< The maximum magnitude of each row's scores, as in ClassScores::scales.
    /// Each row's largest kernel entry over the training rows. Empty unless the kernel decays with distance.
    Vector maxKernelEntries;

    /// The indices of the test rows whose kernel entries underflow, and those entries multiplied by a factor that
    /// prevents underflow. The factor does not affect the predicted class, and is also applied to `scores` and
    /// `maxKernelEntries`.
    std::vector<Index> rescaledRows;
    Matrix rescaledKernel;
};

/// A kernel evaluated on one dataset's inputs: the part of a ridge model that is independent of the ridge and the
/// responses.
class RidgeModel {
public:
    static constexpr int levelCount = 4;

    virtual ~RidgeModel() = default;

    virtual const KernelForm& getKernel() = 0;

    /// Returns the solver for `ridge` at fallback `level`, or null if that level does not apply or cannot meet
    /// maxRelativeError.
    virtual std::unique_ptr<RidgeSolver> makeSolver(int level, double ridge) = 0;
    virtual RidgePath buildRidgePath() = 0;
    virtual SampleSizePath buildSampleSizePath(double ridge) = 0;
    /// Returns the score scales of `split` for the model restricted to the first `rowCounts` rows. The result does not
    /// depend on the solver or the order of the rows.
    virtual ScoreScales computeScoreScales(Split split, RowCounts rowCounts, double ridge) = 0;

    const char* precisionHint = ""; ///< The hint that is reported if no solver meets maxRelativeError.
    double weight = 1;              ///< The ratio of the model's kernel to the kernel that is passed to the solvers.
    /// The rounding error of the features, as a multiple of the unit roundoff that the solvers assume.
    double errorFactor = 1;
};

/// Returns the cost of a float64 solve that takes `seconds` and `bytes`, plus the memory for a double-double fallback.
FitCost estimateSolveCost(double seconds, double bytes);

/// Throws MeasureUnavailableError if `solveCost`, including its fallback memory, exceeds the memory limit.
void requireDoubleDoubleMemory(const FitCost& solveCost);

/// Throws MeasureUnavailableError if `data` is standardized, two distinct `rows` differ by at most machine epsilon /
/// maxRelativeError of their magnitude, and `relativeRidge` = λ / K(x, x) is below that same threshold. The rounding
/// error of standardization then dominates their difference, which a double-double solver would treat as exact.
void requireDistinguishableRows(const Dataset& data, const MatrixView& rows, double relativeRidge);

/// Caches one lazily computed matrix for each split and precision.
class LazyMatrices {
public:
    template <class T, class Make>
    const MatrixX<T>& get(Split split, Make make) const {
        return std::get<PerSplit<Lazy<MatrixX<T>>>>(matrices_)[split].get(make);
    }

private:
    std::tuple<PerSplit<Lazy<Matrix>>, PerSplit<Lazy<MatrixX<DoubleDouble>>>> matrices_;
};

} // namespace gac
