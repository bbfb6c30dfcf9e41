#include "core/study/named_data.h"

#include "core/base/format.h"
#include "core/io/image/image_files.h"
#include "core/study/edit/edits.h"
#include "core/study/preferences.h"

namespace gac {
namespace {

bool usesDataset(const Experiment& experiment, const NamedDataset& dataset) {
    return experiment.settings.getText(keys::path) == '@' + dataset.key;
}

void insertFashionPrefix(std::string& content) {
    const std::string prefix = "Fashion-";
    for (std::size_t position = 0; (position = content.find("MNIST", position)) != std::string::npos;
         position += prefix.size() + 1)
        if (!content.substr(0, position).ends_with(prefix))
            content.insert(position, prefix);
}

} // namespace

const std::vector<NamedDataset>& getNamedDatasets() {
    static const std::vector<NamedDataset> datasets{
        {"mnist", "MNIST",
         "train-images-idx3-ubyte.gz and train-labels-idx1-ubyte.gz, from yann.lecun.com/exdb/mnist or a mirror of it"},
        {"cifar10", "CIFAR-10", "its unpacked binary or Python version, from www.cs.toronto.edu/~kriz/cifar.html"},
    };
    return datasets;
}

bool isNamedDataset(std::string_view path) {
    return path.starts_with('@') && std::ranges::count(getNamedDatasets(), path.substr(1), &NamedDataset::key) > 0;
}

std::vector<const NamedDataset*> findUnboundDatasets(const Study& study) {
    std::vector<const NamedDataset*> unbound;
    for (const NamedDataset& dataset : getNamedDatasets())
        if (std::ranges::any_of(study.experiments,
                                [&](const Experiment& experiment) { return usesDataset(experiment, dataset); }))
            unbound.push_back(&dataset);
    return unbound;
}

void bindDataset(Study& study, const NamedDataset& dataset, const Path& directory) {
    const Path resolvedPath = normalizePath(makeAbsolutePath(directory));
    for (Experiment& experiment : study.experiments)
        if (usesDataset(experiment, dataset))
            experiment.settings.set(keys::path, resolvedPath.string());
    if (dataset.key != "mnist" || !isFashionMnist(resolvedPath))
        return;
    insertFashionPrefix(study.title);
    insertFashionPrefix(study.description);
    for (Panel& panel : study.panels)
        insertFashionPrefix(panel.title);
}

bool canOmitDataset(const Study& study, const NamedDataset& dataset) {
    return !std::ranges::all_of(study.experiments,
                                [&](const Experiment& experiment) { return usesDataset(experiment, dataset); });
}

void omitDataset(Study& study, const NamedDataset& dataset) {
    removeExperiments(study, [&](const Experiment& experiment) { return usesDataset(experiment, dataset); });
    study.description +=
        formatText("{}The experiments on {} are omitted.", study.description.empty() ? "" : " ", dataset.label);
}

std::optional<Path> loadDatasetDirectory(const NamedDataset& dataset) {
    const Path directory = getPreference("data/" + dataset.key);
    std::error_code ignoredError;
    return std::filesystem::exists(directory, ignoredError) ? std::optional(directory) : std::nullopt;
}

void saveDatasetDirectory(const NamedDataset& dataset, const Path& directory) {
    setPreference("data/" + dataset.key, makeAbsolutePath(directory).string());
}

void clearDatasetDirectory(const NamedDataset& dataset) {
    setPreference("data/" + dataset.key, "");
}

std::optional<Path> findInstalledSubstitute(const NamedDataset& dataset) {
    const Path directory = "/usr/share/datasets/fashion-mnist";
    std::error_code ignoredError;
    return dataset.key == "mnist" && std::filesystem::exists(directory, ignoredError) ? std::optional(directory)
                                                                                      : std::nullopt;
}

} // namespace gac
