#pragma once

#include "core/base/registry.h"
#include "core/data/keys.h"
#include "core/params/parameter.h"
#include "core/platform/resource_limits.h"

namespace gac {

struct Dataset;
enum class Seed : std::uint64_t;

/// Samples the datasets of one seed. The datasets are nested: adding rows or features preserves the existing values.
class Sampler {
public:
    virtual ~Sampler() = default;

    /// Returns the features and responses for `settings`, before standardization.
    virtual Dataset generateDataset(const Settings& settings) = 0;

    /// Recomputes the responses of the last generated dataset for new settings. A change of `data.scale` is stored in
    /// Dataset::inputScale instead of being applied to the features.
    virtual void updateResponses(const Settings&, Dataset&) {}
};

/// The column and class names from a data file. Each member may be empty.
struct DataNames {
    StringList features; ///< The names of at most the first two features, because plots display only those features.
    std::string target;
    StringList classes;
};

/// Loaded data from which datasets are sampled. One instance is shared by all threads.
class DataSource {
public:
    virtual ~DataSource() = default;

    /// Returns the dataset dimensions for `settings`. Throws an InputError if `data.n` exceeds the available samples.
    virtual DataShape getShape(const Settings& settings) const = 0;
    virtual std::unique_ptr<Sampler> makeSampler(Seed seed) const = 0;

    /// Returns whether any source file has changed since it was loaded. Only the run table source overrides this
    /// method, because rows are appended to its file during training.
    virtual bool isOutdated() const { return false; }

    std::string summary;     ///< A one-line description of the loaded data; empty for synthetic data.
    Diagnostics warnings;    ///< Warnings about excluded rows or columns and about uncertain inferences.
    Settings parseSettings;  ///< The settings that the file was parsed with, to be saved in the study.
    std::string fingerprint; ///< A hash of the file's values; empty for synthetic data.
    /// A hash of the state outside `fingerprint` that affects results: the row split, or the sizes and modification
    /// times of the checkpoint files.
    std::string revision;
    /// Whether missing values are imputed from the training rows, which makes the features depend on `data.n`.
    bool imputesMissingValues = false;
    bool hasGroups = false;      ///< Whether rows are split by group, which makes the split depend on `data.n`.
    StringList ignoredPositions; ///< The columns in `data.ignore`, formatted by formatColumnPosition().
    DataNames names;
    std::optional<MemoryReservation> memoryReservation;
};

/// Receives the fraction of a file that has been read.
using ProgressCallback = std::function<void(double)>;

/// Describes a type of data source. To add a type, define it in a new file and register it in source.cpp.
struct SourceKind {
    std::string key, label, help;
    Parameters parameters;
    /// Creates the source and loads its files. SourceCache avoids loading the same files twice.
    std::shared_ptr<const DataSource> (*open)(const Settings&, const ProgressCallback&) = nullptr;

    // The members from `initialSettings` onward are optional.
    Settings initialSettings; ///< The settings that the GUI applies when the user selects this type.
    /// Returns whether a file or directory is of this type. detectSourceKind() calls this function.
    bool (*recognizesPath)(const Path&) = nullptr;
    bool isRunTable = false; ///< Whether the source lists externally trained models instead of data rows.
    bool hasColumns = false; ///< Whether the source has columns whose roles the user can choose in the GUI.
    /// Returns the noiseless response at each of `inputs`, the values of a single feature. If this function pointer is
    /// set, a regression dataset also has a Dataset::signal.
    std::vector<double> (*evaluateTrueFunction)(const Settings&, const std::vector<double>& inputs) = nullptr;

    bool readsFile() const { return findParameter(parameters, keys::path) != nullptr; }
};

const Registry<SourceKind>& getSourceKinds();
/// Returns the source type that `data.source` names in `settings`, or the synthetic type if the key is unset.
const SourceKind& getSourceKind(const Settings& settings);
/// Returns the first source type that recognizes `file`, or the table type if no type recognizes it.
const SourceKind& detectSourceKind(const Path& file);

/// Returns `parameters` extended by the parameters common to all sources. `standardize` is the default for
/// standardizing features and target. `defaultRowCountDescription` is non-empty only for sources that read a file.
Parameters addCommonParameters(Parameters parameters, bool standardize, std::string defaultRowCountDescription);

/// Returns the `data.fingerprint` parameter, which every source that reads a file has.
Parameter makeFingerprintParameter();

/// Returns the warnings of `source`, preceded by a DataChanged warning if `settings` contain a different fingerprint.
Diagnostics listDataWarnings(const DataSource& source, const Settings& settings);
/// Stores the fingerprint and the parse settings of `source` in `settings`. Does nothing for synthetic data.
void recordParseSettings(Settings& settings, const DataSource& source);

} // namespace gac
