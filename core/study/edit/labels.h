#pragma once

#include "core/study/study.h"

namespace gac {

// These functions generate display labels from settings, so the labels stay consistent with the settings after an edit.

/// Returns `label` with its first letter in lower case, unless the first word is an abbreviation or a proper name.
std::string toMidSentenceCase(const std::string& label);

inline constexpr const char* constantLabel = "Constant";
/// Returns whether the model of `experiment` is a decision tree with a maximum leaf count of 1.
bool usesConstantModel(const Experiment& experiment);

/// Returns a label such as "20 trees", "λ = 0.1" or "length scale 2", with `digits` significant digits.
std::string formatLabeledNumber(const Parameter& parameter, double value, int digits = 4);

/// Returns a label such as "basis Fourier", or "leaves: no limit" if `parameter` is unset in `settings`.
std::string formatSettingLabel(const Parameter& parameter, const Settings& settings);

/// Returns the name of the data file in `settings`, or the label of the SourceKind if it reads no file.
std::string formatDataLabel(const Settings& settings);

/// Returns one legend label per experiment: its name or, if `autoLabel` is set, the settings in which it differs from
/// the other experiments.
StringList makeLegendLabels(const std::vector<Experiment>& experiments);

/// Returns the title label of experiment `experimentIndex`: its name or, if `autoLabel` is set, its family and the
/// settings in which it differs from the study's unpinned experiments of that family.
std::string makeTitleLabel(const Study& study, std::size_t experimentIndex);

} // namespace gac
