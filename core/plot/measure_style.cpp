#include "core/plot/measure_style.h"

#include <cmath>
#include <map>
#include <numbers>

namespace gac {

MeasureStyle getMeasureStyle(const Measure& measure) {
    using enum PaletteColor;
    static const std::map<std::string_view, MeasureStyle> stylesByKey{
        {"gac", {Blue, 0}},        {"vne", {Violet, 4}},    {"gac_max", {Sky, 1}},       {"gac_final", {Navy, 2}},
        {"enp", {Orange, 1}},      {"genp_v", {Pink, 2}},   {"genp_rx", {Green, 3}},     {"norm", {Brown, 5}},
        {"train_mse", {Slate, 1}}, {"test_mse", {Red, 0}},  {"train_error", {Slate, 2}}, {"test_error", {Red, 3}},
        {"bias2", {Wine, 4}},      {"variance", {Olive, 5}}};
    const auto found = stylesByKey.find(measure.key);
    return found == stylesByKey.end() ? MeasureStyle() : found->second;
}

StudyColors::StudyColors(const Study& study) : modelCount_(study.experiments.size() + study.references.size()) {
    using enum PaletteColor;
    // `freeColors_` excludes the colors of GAC and of the error measures, because single-fit panels always draw them.
    freeColors_ = {Violet, Teal, Orange, Pink, Green, Brown, Sky, Olive, Wine, Gold, Navy};
    for (const Experiment& experiment : study.experiments)
        for (const Measure* measure : experiment.measures)
            std::erase(freeColors_, getMeasureStyle(*measure).color);
}

Color StudyColors::getModelColor(std::size_t index) const {
    if (index < freeColors_.size())
        return freeColors_[index];
    return RampColor{std::fmod(std::numbers::phi * double(index), 1)};
}

std::vector<PaletteColor> StudyColors::listClassColors() const {
    std::vector<PaletteColor> colors = freeColors_;
    std::ranges::rotate(colors, colors.begin() + Index(std::min(modelCount_, colors.size())));
    for (const auto& name : getOptionNames<PaletteColor>())
        if (std::ranges::count(colors, name.option) == 0)
            colors.push_back(name.option);
    return colors;
}

} // namespace gac
