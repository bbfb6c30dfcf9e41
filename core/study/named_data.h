#pragma once

#include "core/io/file/input_file.h"
#include "core/study/study.h"

namespace gac {

/// A public dataset that a study refers to as "@key", because its path differs between users.
struct NamedDataset {
    std::string key, label, downloadHint;
};

const std::vector<NamedDataset>& getNamedDatasets();
bool isNamedDataset(std::string_view path);

/// Returns the datasets whose "@key" placeholder in `study` has not been replaced by bindDataset().
std::vector<const NamedDataset*> findUnboundDatasets(const Study& study);

/// Replaces the references to `dataset` in `study` with `directory`. If `directory` contains Fashion-MNIST as a
/// substitute for MNIST, "MNIST" is replaced with "Fashion-MNIST" in the titles and the description.
void bindDataset(Study& study, const NamedDataset& dataset, const Path& directory);

/// Returns whether `study` has an experiment that does not use `dataset`.
bool canOmitDataset(const Study& study, const NamedDataset& dataset);
/// Removes the experiments that use `dataset`, and records the omission in the study's description.
void omitDataset(Study& study, const NamedDataset& dataset);

/// Returns the directory that is stored in the preferences for `dataset`, if it still exists.
std::optional<Path> loadDatasetDirectory(const NamedDataset& dataset);
void saveDatasetDirectory(const NamedDataset& dataset, const Path& directory);
void clearDatasetDirectory(const NamedDataset& dataset);

/// Returns the directory of Debian's dataset-fashion-mnist package, if it is installed and can substitute for
/// `dataset`.
std::optional<Path> findInstalledSubstitute(const NamedDataset& dataset);

} // namespace gac
