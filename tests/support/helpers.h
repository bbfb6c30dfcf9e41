#pragma once

#include "core/io/file/input_file.h"
#include "core/sweep/statistics/sweep_results.h"

#include <QTemporaryDir>

namespace gac::test {

inline const Path sourceDirectory = GAC_SOURCE_DIR;
inline const Path fixtureDirectory = sourceDirectory / "tests/fixtures";

/// Parses a study from `json` and applies `overrides`. `json` omits the outer braces and uses single quotes for
/// strings.
Study parseStudy(std::string json, const StringList& overrides = {});
Experiment parseExperiment(const std::string& json, const StringList& overrides = {});

/// Returns the data source cache that all tests in the process share.
SourceCache& getSourceCache();
inline std::shared_ptr<const SweepPlan> makeSweepPlan(const Experiment& experiment) {
    return makePlan(experiment, getSourceCache());
}

SweepResults runSweep(const Experiment& experiment, int threadCount = 2);
SweepResultsList runStudySweeps(const Study& study);

/// Returns the mean of `measure` over the seeds at each sweep point.
std::vector<double> getMeans(const SweepResults& results, std::string_view measure);

/// Returns the message of the InputError that `action` throws, or an empty string if it throws none.
std::string catchErrorMessage(const std::function<void()>& action);

/// Returns the diagnostic of the InputError that `action` throws, or a diagnostic with code None if `action` does not
/// throw.
Diagnostic catchInputError(const std::function<void()>& action);

/// Returns CSV text: `header`, unless it is empty, followed by `makeRow(i)` for each row index i.
std::string makeCsv(const std::string& header, int rowCount, const std::function<std::string(int)>& makeRow);

/// Loads the table at `path` with `settings`, bypassing the shared SourceCache.
std::shared_ptr<const DataSource> openTable(const Path& path, const Settings& settings = {});

std::string readFile(const Path& path);
std::vector<StringList> parseCsv(const std::string& csv);

/// Returns the contents of an NPY file. `shape` is the Python tuple without parentheses, such as "2, 3".
std::string makeNpyBytes(const std::string& type, bool isColumnMajor, const std::string& shape, std::string_view data);

/// Returns the contents of an uncompressed zip archive. Each element of `members` is a name and its bytes.
std::string makeZipBytes(const std::vector<std::pair<std::string, std::string>>& members);

/// A temporary directory that is removed on destruction.
class TemporaryDirectory {
public:
    Path operator/(const std::string& name) const { return directory_.path().toStdString() + '/' + name; }
    Path write(const std::string& name, std::string_view bytes) const;
    Path writeGzipped(const std::string& name, std::string_view bytes) const;

private:
    QTemporaryDir directory_;
};

struct ProcessResult {
    int exitCode;
    std::string out, err;
};

/// Runs gac-explorer with `arguments` and without a display. The returned exit code is -1 if the process crashes.
ProcessResult runProgram(const StringList& arguments);

} // namespace gac::test
