#include "core/analysis/inspection.h"
#include "core/base/format.h"
#include "core/kernels/complexity.h"
#include "core/panels/model/data_view.h"
#include "core/panels/panel_kind.h"

namespace gac {
namespace {

std::string formatThreeDecimals(double value) {
    return formatNumber(std::round(1000 * value) / 1000 + 0.0); // Adding 0.0 converts −0 to 0.
}

Figure buildGradientsFigure(Inspection& inspection, const PartialFigureCallback&) {
    constexpr double tolerance = 1e-5; // Network kernels are computed in float32.
    const auto rows = inspection.selectedPair.value_or(std::array<Index, 2>{0, 1});
    const KernelForm& kernel = inspection.getKernel();
    for (const Index row : rows)
        if (!kernel.nonzeroMask()[row])
            throw MeasureUnavailableError(
                DiagnosticCode::ZeroKernel,
                formatText("the gradient angle requires nonzero gradients, got norm 0 for sample {}", row + 1),
                "select another sample");
    const double cosine = inspection.computePairCosine();
    if (std::abs(cosine) > 1 + tolerance)
        throw MeasureUnavailableError(DiagnosticCode::NotApplicable,
                                      formatText("the gradient angle requires a normalized kernel entry in [-1, 1], "
                                                 "got {} for samples {} and {}; the kernel is not symmetric",
                                                 formatMeasureValue(cosine), rows[0] + 1, rows[1] + 1));
    constexpr Index maxReadoutRowCount = 2000; // GAC is omitted above this sample count, to limit the panel's latency.
    return {.caption = formatText("A and B are samples {} and {}{}", rows[0] + 1, rows[1] + 1,
                                  kernel.isSemidefinite() ? "" : ", in the kernel's row of A"),
            .findings = {{formatText("Cosine {}, squared {}", formatThreeDecimals(cosine),
                                     formatThreeDecimals(cosine * cosine))}},
            .gradientPair =
                GradientPair{std::clamp(cosine, -1.0, 1.0),
                             kernel.rows() <= maxReadoutRowCount ? gradientAlignmentComplexity(kernel) : notANumber,
                             getKernelGacLabel(inspection)}};
}

} // namespace

extern const PanelKind gradientsPanel{.key = "gradients",
                                      .label = "Gradients of the prediction",
                                      .buildFitFigure = buildGradientsFigure,
                                      .showsKernel = true,
                                      .showsPair = true};

} // namespace gac
