#include "tests/support/helpers.h"

#include "core/io/table/record_splitter.h"
#include "core/platform/thread_pool.h"
#include "core/study/json/study_file.h"
#include "core/sweep/sweep_runner.h"

#include <QProcess>
#include <fstream>
#include <zip.h>
#include <zlib.h>

namespace gac::test {

Study parseStudy(std::string json, const StringList& overrides) {
    std::ranges::replace(json, '\'', '"');
    return parseLesson('{' + json + '}', "test", {}, overrides).front();
}

Experiment parseExperiment(const std::string& json, const StringList& overrides) {
    return parseStudy(json, overrides).activeExperiment();
}

SourceCache& getSourceCache() {
    static SourceCache cache;
    return cache;
}

SweepResults runSweep(const Experiment& experiment, int threadCount) {
    const ThreadPoolScope scope({}, threadCount);
    const auto table = std::make_shared<ResultTable>(makeSweepPlan(experiment));
    runTrials({table});
    return SweepResults(table);
}

SweepResultsList runStudySweeps(const Study& study) {
    SweepResultsList results;
    for (const Experiment& experiment : study.experiments)
        results.push_back(std::make_shared<SweepResults>(runSweep(experiment)));
    return results;
}

std::vector<double> getMeans(const SweepResults& results, std::string_view measure) {
    std::vector<double> values(results.plan().points.size());
    for (int pointIndex = 0; pointIndex < results.plan().pointCount(); ++pointIndex)
        values[pointIndex] = results.getSummary(pointIndex, getMeasure(measure)).mean;
    return values;
}

std::string catchErrorMessage(const std::function<void()>& action) {
    try {
        action();
    } catch (const InputError& error) {
        return error.what();
    }
    return "";
}

std::string readFile(const Path& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<StringList> parseCsv(const std::string& csv) {
    std::vector<StringList> rows;
    RecordSplitter({}).splitRecords(
        csv, true, [&](const TextRecord& record) { rows.emplace_back(record.cells.begin(), record.cells.end()); });
    return rows;
}

std::string makeNpyBytes(const std::string& type, bool isColumnMajor, const std::string& shape, std::string_view data) {
    const std::string header = concat("{'descr': '", type, "', 'fortran_order': ", isColumnMajor ? "True" : "False",
                                      ", 'shape': (", shape, "), }\n");
    return concat("\x93NUMPY\x01", '\0', char(header.size()), '\0', header, data);
}

Diagnostic catchInputError(const std::function<void()>& action) {
    try {
        action();
    } catch (const InputError& error) {
        return error.diagnostic();
    }
    return {};
}

std::string makeCsv(const std::string& header, int rowCount, const std::function<std::string(int)>& makeRow) {
    std::string lines = header.empty() ? "" : header + '\n';
    for (int row = 0; row < rowCount; ++row)
        lines += makeRow(row) + '\n';
    return lines;
}

std::shared_ptr<const DataSource> openTable(const Path& path, const Settings& settings) {
    return SourceCache().openSource(settings.copyWithOverrides({{keys::source, "table"}, {keys::path, path.string()}}));
}

std::string makeZipBytes(const std::vector<std::pair<std::string, std::string>>& members) {
    const TemporaryDirectory directory;
    zip_t* archive = zip_open((directory / "a.zip").string().c_str(), ZIP_CREATE, nullptr);
    for (const auto& [name, bytes] : members) {
        const zip_int64_t index =
            zip_file_add(archive, name.c_str(), zip_source_buffer(archive, bytes.data(), bytes.size(), 0), 0);
        zip_set_file_compression(archive, zip_uint64_t(index), ZIP_CM_STORE, 0);
    }
    zip_close(archive);
    return readFile(directory / "a.zip");
}

Path TemporaryDirectory::write(const std::string& name, std::string_view bytes) const {
    std::filesystem::create_directories((*this / name).parent_path());
    std::ofstream(*this / name, std::ios::binary) << bytes;
    return *this / name;
}

Path TemporaryDirectory::writeGzipped(const std::string& name, std::string_view bytes) const {
    std::filesystem::create_directories((*this / name).parent_path());
    gzFile file = gzopen((*this / name).string().c_str(), "wb");
    gzfwrite(bytes.data(), 1, bytes.size(), file);
    gzclose(file);
    return *this / name;
}

ProcessResult runProgram(const StringList& arguments) {
    QProcess process;
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const char* variable : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"})
        environment.remove(variable);
    process.setProcessEnvironment(environment);
    QStringList qtArguments;
    std::ranges::transform(arguments, std::back_inserter(qtArguments), QString::fromStdString);
    process.start(GAC_PROGRAM, qtArguments);
    const bool exitedNormally = process.waitForFinished(-1) && process.exitStatus() == QProcess::NormalExit;
    return {exitedNormally ? process.exitCode() : -1, process.readAllStandardOutput().toStdString(),
            process.readAllStandardError().toStdString()};
}

} // namespace gac::test
