#pragma once

#include "core/io/keys.h"

namespace gac::keys {

// Keys common to all data sources.
inline constexpr SettingKey<std::string> source{"data.source"}, fingerprint{"data.fingerprint"}, split{"data.split"};
inline constexpr SettingKey<Index> trainRowCount{"data.n"}, testRowCount{"data.n_test"};
inline constexpr SettingKey<bool> standardize{"data.standardize"}, standardizeTarget{"data.standardize_target"};
inline constexpr SettingKey<std::vector<double>> points{"data.points"};
inline constexpr SettingKey<double> labelNoise{"data.label_noise"};

// Keys of synthetic data. The model families also read these keys to compute theoretical results.
inline constexpr SettingKey<std::string> distribution{"data.inputs"}, target{"data.target"};
inline constexpr SettingKey<Index> inputDimension{"data.d"}, modulus{"data.modulus"};
inline constexpr SettingKey<double> inputScale{"data.scale"}, inputDecay{"data.decay"};

// Keys of a run table. Its hyperparameter columns add further `model.` keys.
inline constexpr SettingKey<double> step{"model.step"};
inline constexpr SettingKey<std::string> family{"model.family"};

// Keys of tabular data.
inline constexpr SettingKey<std::string> targetColumn{"data.target_column"}, task{"data.task"}, missing{"data.missing"},
    spellings{"data.spellings"}, constantFeatures{"data.constant_inputs"}, otherColumns{"data.other_columns"},
    dateOrder{"data.date_order"}, duplicates{"data.duplicates"}, rules{"data.rules"};
inline constexpr SettingKey<StringList> categories{"data.categories"}, missingMarkers{"data.missing_marks"};

} // namespace gac::keys
