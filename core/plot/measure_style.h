#pragma once

#include "core/study/study.h"

namespace gac {

/// The line style that identifies a measure in all panels.
struct MeasureStyle {
    PaletteColor color = PaletteColor::Text;
    int dashPattern = 0; ///< Index of the dash pattern for printed figures; 0 is solid.
};

/// Returns the style of `measure`, or a solid line in the text color if no style is defined for `measure.key`.
MeasureStyle getMeasureStyle(const Measure& measure);

/// Assigns the palette colors that a study's measures do not use to its models and classes, so that each color
/// identifies the same series in all panels.
class StudyColors {
public:
    StudyColors() = default;
    explicit StudyColors(const Study& study);

    /// Returns the color of experiment `index`. Indices from `study.experiments.size()` onward refer to
    /// `study.references`.
    Color getModelColor(std::size_t index) const;
    /// Returns the colors for classes, starting with those that no measure or model uses.
    std::vector<PaletteColor> listClassColors() const;

    bool operator==(const StudyColors&) const = default;

private:
    std::vector<PaletteColor> freeColors_;
    std::size_t modelCount_ = 0;
};

} // namespace gac
