#pragma once

#include "core/study/experiment.h"
#include "core/study/panel_style.h"

namespace gac {

enum class Statistic { Median, Mean };
enum class QuantileBand { Quartiles, Deciles, None };
enum class AxisScale { Automatic, Linear, Log, Logit };

/// An enumerator with its key in study files and its display label.
template <class Option>
struct OptionName {
    Option option;
    std::string_view key, label;
};

/// Returns the names of all enumerators of `Option`. The first entry is the default.
template <class Option>
std::vector<OptionName<Option>> getOptionNames();

template <class Option>
OptionName<Option> getOptionName(Option option) {
    const auto names = getOptionNames<Option>();
    return *std::ranges::find(names, option, &OptionName<Option>::option);
}

/// The 1-based indices of two training samples.
using RowPair = std::array<int, 2>;

/// The configuration of one plot in a study.
struct Panel {
    std::string kind = "monotonicity"; ///< The key of a PanelKind, defined in core/panels.
    std::string title;
    StringList experiments; ///< The names of the plotted experiments. Empty means the active and pinned experiments.
    Measures measures;      ///< The plotted measures. Empty means all measures of the experiment that `kind` supports.
    const Measure* measure = &gacMeasure; ///< The measure mapped to an axis or to color, if `kind` uses one.
    Statistic statistic = Statistic::Median;
    QuantileBand band = QuantileBand::Quartiles;
    AxisScale xScale = AxisScale::Automatic, yScale = AxisScale::Automatic;
    bool separateScales = false; ///< Whether each measure is scaled separately to the full plot height.
    bool curvePerValue = false;  ///< Whether one curve is drawn for each value of the second sweep.
    RowPair rows{1, 2};          ///< The training samples whose gradients are compared, if `kind` plots two gradients.
    PanelStyle style;

    bool operator==(const Panel&) const = default;
};

/// An externally computed GAC value, such as that of an imported model, drawn as a reference line in the panels.
struct ReferenceGac {
    std::string label;
    double complexity = 0;

    bool operator==(const ReferenceGac&) const = default;
};

/// The settings for exported images. Line widths and spacing scale with `fontSize`. `solidLines` and the heading flags
/// also apply in the window.
struct PageSetup {
    static constexpr double oneColumnWidth = 85, twoColumnWidth = 175;
    static constexpr Interval lengthRange{20, 2000}, fontSizeRange{4, 48}, dpiRange{30, 2400};

    std::optional<double> width, height; ///< The page size in mm. If unset, it is computed from the panels.
    double fontSize = 8;                 ///< The font size in points.
    double dpi = 300;
    bool dark = false;
    bool solidLines = true; ///< Whether all lines are solid. If false, dash patterns distinguish the lines.
    bool showsLetters = false, showsTitles = true, showsSubtitles = true;
    bool embedsStudy = true; ///< Whether the image embeds the study that reproduces it.
    int panelNumber = 0;     ///< The 1-based number of the panel to export, or 0 for all panels.

    /// Sets a 16:9 page of 320 × 180 mm and a `fontSize` of 16 points, for presentation slides.
    void applySlideFormat() { std::tie(width, height, fontSize) = std::tuple(320.0, 180.0, 16.0); }
    bool operator==(const PageSetup&) const = default;
};

/// The entry of `Study::sliders` that represents the sliders of all swept parameters.
inline constexpr const char* sweptSliderKey = "cursor";

/// A set of experiments with their panels. This value type represents a saved file, a preset and an undo state.
struct Study {
    std::string title, description;
    StringList sliders{sweptSliderKey}; ///< The keys whose sliders are always visible, also in the lecture view.
    std::vector<Experiment> experiments;
    std::size_t activeIndex = 0;
    std::vector<Panel> panels;
    int columnCount = 2;
    std::vector<ReferenceGac> references;
    PageSetup page;

    Experiment& activeExperiment() { return experiments[activeIndex]; }
    const Experiment& activeExperiment() const { return experiments[activeIndex]; }

    bool operator==(const Study&) const = default;
};

/// The steps of a lesson. A single study is a lesson with one step.
using Lesson = std::vector<Study>;

inline constexpr std::size_t maxCurveCount = 12; ///< The maximum number of curves for the values of one parameter.
inline constexpr std::size_t maxPanelCount = 1000, maxLessonSteps = 100;

/// Returns the index of the experiment named `name` in `study`. If there is none, throws an InputError that suggests
/// the most similar name.
std::size_t getExperimentIndex(const Study& study, const std::string& name);

} // namespace gac
