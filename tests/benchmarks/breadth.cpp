#include "core/math/random.h"
#include "core/panels/compose.h"
#include "core/study/json/study_file.h"
#include "core/study/presets.h"
#include "tests/benchmarks/bench.h"
#include "ui/dialogs/export_dialog.h"
#include "ui/dialogs/model_dialog.h"

#include <fstream>
#include <malloc.h>

namespace gac::test {
namespace {

void writeTable(const Path& path, Index rowCount) {
    std::ofstream file(path);
    RandomStream random(Seed(), RandomStreamId::Probe);
    file << "a,b,c,d,e,f,g,h,kind,y\n";
    for (Index row = 0; row < rowCount; ++row) {
        for (int column = 0; column < 8; ++column)
            file << formatNumber(random.generateNormal(), 6) << ',';
        file << "kind " << random.generateIndex(5) << ',' << formatNumber(random.generateNormal(), 6) << '\n';
    }
}

void writeGradients(const Path& path, Index rowCount, Index parameterCount) {
    std::ofstream file(path, std::ios::binary);
    file << makeNpyBytes("<f4", false, concat(rowCount, ", ", parameterCount), "");
    RandomStream random(Seed(), RandomStreamId::Probe);
    for (Index row = 0; row < rowCount; ++row) {
        const VectorX<float> values = (random.generateNormalVector(parameterCount).array() + 0.5).cast<float>();
        file << viewAsBytes(std::span(values.data(), values.size()));
    }
}

Study makeTableStudy(const Path& tablePath) {
    return parseStudy("'data': {'source': 'table', 'path': '" + tablePath.string() +
                      "'}, 'model': {'family': 'gaussian'}");
}

/// Times each job on the command line and in a new window. The window's peak memory includes Qt's allocations.
class JobTimer {
public:
    JobTimer() { std::printf("%-44s%12s%8s%12s%8s\n", "job", "command ms", "MB", "window ms", "MB"); }

    void timeJob(const std::string& name, StringList command, const std::function<void(WindowDriver&)>& runInWindow,
                 const Study* initialStudy = nullptr) const {
        command.insert(command.begin(), GAC_PROGRAM);
        const ResourceUsage commandUsage = measureProcess(command);
        WindowDriver driver({1600, 1000});
        if (initialStudy)
            driver.window.document().openLesson({*initialStudy});
        runUntil([&] { return !driver.window.session().isBusy(); });
        malloc_trim(0);
        std::ofstream("/proc/self/clear_refs") << 5; // Writing 5 resets the peak RSS of this process.
        const double start = getTimeMs();
        runInWindow(driver);
        runUntil([&] { return !driver.window.session().isBusy(); });
        QApplication::processEvents();
        const QString status = QString::fromStdString(readFile("/proc/self/status"));
        std::printf("%-44s%12.0f%8.0f%12.0f%8.0f\n", name.c_str(), commandUsage.elapsedMs, commandUsage.peakMegabytes,
                    getTimeMs() - start, status.section("VmHWM:", 1).section("kB", 0, 0).toDouble() / 1000);
    }

    void timeSweep(const std::string& name, Study study, const StringList& outputs = {}) const {
        study.experiments[0].firstSeed = 1000; // A new window caches the default seeds, so use different seeds.
        if (study.panels.empty())
            study.panels = makeDefaultPanels(study);
        writeLesson({study}, directory / "study.json");
        StringList command{"sweep", directory / "study.json"};
        command.insert(command.end(), outputs.begin(), outputs.end());
        timeJob(name, command, [&](WindowDriver& driver) { driver.window.document().openLesson({study}); });
    }

    void benchmarkTableSweep(Index rowCount) const {
        const Path path = directory / concat(rowCount, ".csv");
        writeTable(path, rowCount);
        timeSweep(concat("table, ", rowCount, " × 10"), makeTableStudy(path));
    }

    void timeGradients(Index rowCount, Index parameterCount) const {
        const Path path = directory / "gradients.npy";
        writeGradients(path, rowCount, parameterCount);
        timeJob(concat("gradients, ", rowCount, " × ", parameterCount, ", ",
                       formatByteCount(4.0 * double(rowCount * parameterCount))),
                {"measure", "--gradients", path}, [&](WindowDriver& driver) {
                    driver.pressShortcut(Qt::CTRL | Qt::Key_I);
                    driver.window.findChild<ModelDialog*>()->setFiles({path.c_str()});
                    runUntil([&] { return driver.findWidget<QAbstractButton>("Add reference line")->isEnabled(); });
                });
    }

    TemporaryDirectory directory;
};

/// Returns the "features" preset with `family` and data.n = `rowCount`.
/// The sweep range is the default for data.n = 100.
Study makeDefaultStudy(const std::string& family, double rowCount) {
    Study study = loadPreset("features", {"seeds=4", "measures=gac,train_mse,test_mse"}).front();
    changeFamily(study.activeExperiment(), getFamily({{"model.family", family}}),
                 DataShape{.trainRowCount = 100, .featureCount = 10, .typicalDistance = 4.5});
    study.activeExperiment().settings.set("data.n", rowCount);
    return study;
}

} // namespace

void benchmarkAllFeatures() {
    const JobTimer timer;
    const auto runAtBothSizes = [](const auto& job) {
        job(100);
        job(1000);
    };
    for (const ModelFamily* family : getFamilies())
        runAtBothSizes([&](int rowCount) {
            timer.timeSweep(concat("family ", family->key, ", n = ", rowCount),
                            makeDefaultStudy(family->key, rowCount));
        });
    for (const Measure* measure : getMeasureRegistry()) {
        runAtBothSizes([&](int rowCount) {
            Study study = makeDefaultStudy(
                getUnsupportedReason(*measure, getDescriptor(getFamilies(), "gaussian", "")).empty() ? "gaussian"
                                                                                                     : "boosting",
                rowCount);
            study.activeExperiment().measures = {measure};
            study.activeExperiment().seedCount = 1;
            study.panels.clear();
            if (measure->dataRequirement == DataRequirement::Classification)
                study.activeExperiment().settings.set("data.target", "sectors");
            timer.timeSweep(concat("measure ", measure->key, ", n = ", rowCount), study);
        });
    }
    for (const PanelKind* kind : getPanelKinds()) {
        if (!kind->showsSingleFit())
            continue;
        runAtBothSizes([&](int rowCount) {
            Study study = makeDefaultStudy(kind->key == "training" ? "mlp" : "gaussian", rowCount);
            study.activeExperiment() = {.settings = study.activeExperiment().settings, .measures = {}};
            study.panels = {{.kind = std::string(kind->key)}};
            timer.timeSweep(concat("view ", kind->key, ", n = ", rowCount), study, {"--panel-csv", "-"});
        });
    }
    runAtBothSizes([&](int size) { timer.benchmarkTableSweep(Index(100) * size); });
    runAtBothSizes([&](int size) { timer.timeGradients(200, Index(100) * size); });
    for (const char* extension : {"pdf", "svg", "png", "csv"}) {
        runAtBothSizes([&](int stepCount) {
            const Study study = loadPreset("process", {concat("sweep.steps=", stepCount)}).front();
            const Path outputPath = timer.directory / concat("out.", extension);
            const bool isCsv = outputPath.extension() == ".csv";
            const auto runExport = [&](WindowDriver& driver) {
                driver.pressShortcut(Qt::CTRL | Qt::Key_E);
                driver.selectItem("Export format", isCsv ? "Values for each repeat (CSV)" : "Image (PDF, SVG or PNG)");
                static_cast<ExportDialog*>(QApplication::activeModalWidget())->exportToFile(outputPath);
            };
            timer.timeJob(concat("export ", extension, ", ", stepCount, " points"),
                          {"sweep", "--preset", "process", "--set", concat("sweep.steps=", stepCount),
                           isCsv ? "--raw" : "--plot", outputPath},
                          runExport, &study);
        });
    }
}

void benchmarkLargeInputs() {
    const JobTimer timer;
    for (const Index scale : {1, 10}) {
        timer.benchmarkTableSweep(100'000 * scale);
        timer.timeGradients(1000, 50'000 * scale);
        timer.timeGradients(100'000 * scale, 500);
        timer.timeSweep(
            concat("Gaussian GAC, d = 10, n = ", 5000 * scale),
            parseStudy(concat("'data': {'d': 10, 'n': ", 5000 * scale,
                              "}, 'model': {'family': 'gaussian', 'length_scale': 3}, 'measures': ['gac']")));
    }
}

} // namespace gac::test
