#include "core/io/image/image_files.h"
#include "core/study/preferences.h"
#include "core/study/presets.h"
#include "core/sweep/storage/journal.h"
#include "tests/support/suite.h"

#include <QProcess>
#include <QRegularExpression>
#include <csignal>

namespace gac::test {

class CommandLineTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;

    std::string makePath(const std::string& name) const { return (directory_ / name).string(); }

    static StringList concatenateArguments(StringList first, const StringList& second) {
        first.insert(first.end(), second.begin(), second.end());
        return first;
    }

    static bool hasJournal() {
        return std::filesystem::exists(getJournalDirectory()) && !std::filesystem::is_empty(getJournalDirectory());
    }

private slots:
    void csvOutputHasDocumentedLayout() {
        const StringList arguments{"sweep", (fixtureDirectory / "format1.gacstudy").string(), "--only", "grid"};
        const auto raw = parseCsv(runProgram(concatenateArguments(arguments, {"--raw", "-"})).out),
                   summary = parseCsv(runProgram(arguments).out);
        QCOMPARE(raw.at(0),
                 (StringList{"experiment", "seed", "model.length_scale", "model.ridge", "gac", "test_error", "note"}));
        QCOMPARE(raw.size(), 25U);
        QCOMPARE(StringList(raw[2].begin(), raw[2].begin() + 4), (StringList{"grid", "7", "0.1", "1"}));
        QCOMPARE(raw[13][1], "8");
        QCOMPARE(StringList(summary.at(0).begin() + 3, summary[0].begin() + 10),
                 (StringList{"gac_mean", "gac_median", "gac_q10", "gac_q25", "gac_q75", "gac_q90", "gac_count"}));
    }

    void invalidInputExitsWithOneLineError_data() {
        const StringList preset{"sweep", "--preset", "figure2"};
        addCases<StringList, std::string>(
            {{{"sweep", makePath("none.json")}, "none.json: no such file"},
             {{"swep"}, "did you mean \"sweep\""},
             {{"sweep", "--preset", "figur1"}, "did you mean \"figure1\""},
             {{"sweep", "--preset", "figure8"}, "--data mnist=DIR"},
             {concatenateArguments(preset, {"--set", "model.ridge=lots"}), "model.ridge must be"},
             {concatenateArguments(preset, {"--set", "model.ridge=lots"}), "got \"lots\""},
             {concatenateArguments(preset, {"--cvs", "x"}), "did you mean \"--csv\""},
             {concatenateArguments(preset, {"--csv", "--raw", "x"}), "--csv: requires a value"},
             {concatenateArguments(preset, {"--dpi", "90", "--dpi", "99"}), "--dpi"},
             {{"sweep",
               directory_.write("p.json", R"({"model": {"family": "knn"}, "panels": [{"kind": "mapp"}]})").string()},
              "did you mean \"map\""},
             {concatenateArguments(preset, {"--set", " =1"}), "KEY=VALUE"},
             {concatenateArguments(preset, {"--threads", "0"}), "--threads must be an integer from 1 to 1024, got 0"},
             {concatenateArguments(preset, {"--shard", "4/3"}), "--shard"},
             {concatenateArguments(preset, {"--plot", makePath("x.gif")}), ".pdf, .svg or .png"},
             {concatenateArguments(preset, {"--csv", makePath("no/x.csv")}), "could not be written"},
             {concatenateArguments(preset, {"--csv", makePath("a"), "--raw", makePath("a")}), "the same output file"},
             {concatenateArguments(preset, {"--plot", makePath("x.pdf"), "--width", "2cm"}), "a page of at least"},
             {{"sweep", concat(fixtureDirectory / "format1.gacstudy"), "--set",
               "data.path=" + directory_.write("mine.csv", "x,y").string(), "--csv", makePath("mine.csv")},
              "overwrite the input"},
             {{"measure", "--kernel", directory_.write("k.csv", "1,2,3\n4,5,6\n").string()}, "must have shape n × n"},
             {{"measure", "--gradients", makePath("k.csv"), "--losses", "1"}, "expected 2 losses"}});
    }
    void invalidInputExitsWithOneLineError() {
        const auto [arguments, expectedMessage] = getCurrentCase<StringList, std::string>();
        const ProcessResult result = runProgram(arguments);
        VERIFY_CONTAINS(result.err, expectedMessage);
        QCOMPARE(result.exitCode, 2);
        QCOMPARE(result.out, "");
        QCOMPARE(std::ranges::count(result.err, '\n'), 1);
    }

    void pathsSupportSpacesAndUnicode() {
        const Path table = directory_.write("Größe 1/数据 é.csv", "x,y\n1.5,2\n2,4.5\n4,1\n7,3\n9,8\n");
        const std::string study = makePath("Größe 1/σ.gacstudy"), imagePath = makePath("Größe 1/図.svg");
        const ProcessResult first =
            runProgram({"sweep", concat(directory_.write("Größe 1/ü.json", R"({"model": {"family": "laplace"},
                "data": {"source": "table", "path": "数据 é.csv"}})")),
                        "--save-study", study, "--plot", imagePath, "--csv", "-"});
        QCOMPARE(first.exitCode, 0);
        VERIFY_CONTAINS(first.err, "数据 é.csv");
        VERIFY_CONTAINS(readFile(study), "\"path\": \"数据 é.csv\"");
        VERIFY_CONTAINS(readFile(imagePath), "<svg");
        QCOMPARE(runProgram({"sweep", study}).out, first.out);
        VERIFY_CONTAINS(runProgram({"sweep", study, "--csv", concat(table)}).err, "overwrite the input");
    }

    void outputsDifferingOnlyInCaseAreNotOverwritten() {
        const int exitCode =
            runProgram({"sweep", "--preset", "figure2", "--csv", makePath("o.csv"), "--raw", makePath("O.CSV")})
                .exitCode;
        QVERIFY(exitCode == 2 || (exitCode == 0 && readFile(makePath("o.csv")) != readFile(makePath("O.CSV"))));
    }

    void helpListsOnlyOptionsOfGivenCommand() {
        const std::string help = runProgram({"merge", "--help"}).out;
        VERIFY_CONTAINS(help, "--panel-csv");
        QCOMPARE(help.find("--shard"), std::string::npos);
    }

    void measureComputesTotalGacByEquation2() {
        const std::string parallel = directory_.write("a.txt", "1 0\n2 0\n-3 0\n").string(),
                          mixed = directory_.write("b.csv", "1;0\n0;0,5\n1;1\n").string();
        const auto rows =
            parseCsv(runProgram({"measure", "--gradients", parallel, mixed, "--losses", "5,2,1", "--vne"}).out);
        QCOMPARE(rows.at(0), (StringList{"file", "n", "gac", "gac_se", "vne"}));
        QCOMPARE(parseNumber(rows.at(1)[2]), 0.0);
        VERIFY_NEAR(parseNumber(rows.at(2)[2]).value_or(-1), 2.0 / 3, 1e-15);
        QCOMPARE(rows.at(3)[0], "total");
        VERIFY_NEAR(parseNumber(rows[3][2]).value_or(-1), 1.0 / 6, 1e-15);
    }

    void measureCommandWarnsAboutAsymmetricKernel() {
        const auto measureKernel = [&](const char* csv) {
            return runProgram({"measure", "--kernel", directory_.write("kernel.csv", csv).string()}).err;
        };
        VERIFY_CONTAINS(measureKernel("2,1,0\n1,2,1\n0,0.5,2\n"), "not symmetric");
        QVERIFY(measureKernel("2,1,0\n1,2,1\n0,1,2\n").find("not symmetric") == std::string::npos);
    }

    void fashionMnistIsDetectedByLabels() {
        using namespace std::string_literals;
        for (const bool isFashion : {false, true}) {
            const std::string directory = isFashion ? "clothes/" : "old-fashioned/";
            directory_.write(directory + "train-images-idx3-ubyte",
                             "\0\0\x08\x03\0\0\0\x0a\0\0\0\x01\0\0\0\x01"s + "0123456789");
            directory_.write(directory + "train-labels-idx1-ubyte",
                             "\0\0\x08\x01\0\0\0\x0a"s +
                                 (isFashion ? "\x09\0\0\3\0\2\7\2\5\5"s : "\5\0\4\1\x09\2\1\3\1\4"s));
            QCOMPARE(isFashionMnist(makePath(directory)), isFashion);
        }
    }

    void mergeAcceptsOnlyCompleteMatchingShards() {
        const StringList arguments{"sweep", "--preset", "figure6", "--set", "seeds=2"};
        for (const int shard : {1, 2, 3})
            QCOMPARE(runProgram(concatenateArguments(
                                    arguments, {"--shard", concat(shard, "/3"), "--raw", makePath(concat(shard))}))
                         .exitCode,
                     0);
        for (const char* output : {"--raw", "--csv"})
            QCOMPARE(runProgram({"merge", makePath("3"), makePath("1"), makePath("2"), output, "-"}).out,
                     runProgram(concatenateArguments(arguments, {output, "-"})).out);
        runProgram(
            concatenateArguments(arguments, {"--set", "data.noise=2", "--shard", "2/3", "--raw", makePath("foreign")}));
        const std::string completeOutput = readFile(makePath("2"));
        directory_.write("short", completeOutput.substr(0, completeOutput.rfind('\n', completeOutput.size() - 2) + 1));
        VERIFY_CONTAINS(runProgram({"merge", makePath("1"), makePath("3")}).err, "shard 2/3 is missing");
        VERIFY_CONTAINS(runProgram({"merge", makePath("1"), makePath("2"), makePath("3"), makePath("2")}).err,
                        "shard 2/3 is a duplicate");
        VERIFY_CONTAINS(runProgram({"merge", makePath("foreign"), makePath("1"), makePath("3")}).err,
                        "foreign: shard is from a different sweep");
        VERIFY_CONTAINS(runProgram({"merge", makePath("1"), makePath("short"), makePath("3")}).err,
                        "short: shard 2/3 is truncated");
        std::string corrupted = completeOutput;
        corrupted[corrupted.rfind(",0.") + 3] ^= 1;
        VERIFY_CONTAINS(
            runProgram({"merge", makePath("1"), concat(directory_.write("changed", corrupted)), makePath("3")}).err,
            "checksum mismatch");
        const std::string otherSweepShard = readFile(makePath("foreign"));
        directory_.write("mixed", completeOutput + otherSweepShard.substr(
                                                       otherSweepShard.rfind('\n', otherSweepShard.size() - 2) + 1));
        VERIFY_CONTAINS(runProgram({"merge", makePath("1"), makePath("mixed"), makePath("3")}).err,
                        "from a different sweep");
    }

    void mergeReportsInstructionSetMismatch() {
        runProgram({"sweep", "--preset", "figure2", "--shard", "1/2", "--raw", makePath("own")});
        QString otherShard = runProgram({"sweep", "--preset", "figure2", "--shard", "2/2", "--raw", "-"}).out.c_str();
        // Remove the checksum from the end of each line of `otherShard`.
        otherShard.remove(QRegularExpression(",\\w+$", QRegularExpression::MultilineOption));
        otherShard.replace(concat('/', getInstructionSet()).c_str(), "/riscv64");
        const ProcessResult merged =
            runProgram({"merge", makePath("own"), concat(directory_.write("other", otherShard.toStdString()))});
        VERIFY_CONTAINS(merged.err, "other: shard was computed with instruction set riscv64");
        VERIFY_CONTAINS(merged.err, concat("GAC_INSTRUCTION_SET=", getInstructionSet()));
    }

    void mergeAcceptsFormat1Shards() {
        const Path directory = fixtureDirectory / "format1";
        QCOMPARE(
            runProgram({"merge", concat(directory / "shard1.csv"), concat(directory / "shard2.csv"), "--raw", "-"}).out,
            readFile(directory / "merged.csv"));
    }

    void interruptedSweepResumesFromJournal_data() { addCases<std::string>({"SIGKILL", "SIGINT"}); }
    void interruptedSweepResumesFromJournal() {
        const StringList arguments{"sweep", "--preset", "network", "--set", "seeds=50", "--threads", "1", "--raw", "-"};
        static const std::string completeOutput = runProgram(arguments).out;
        runProgram({"clear-cache"});
        const bool isKilled = std::get<0>(getCurrentCase<std::string>()) == "SIGKILL";
#ifdef Q_OS_WIN
        if (!isKilled)
            QSKIP("Ctrl-C would be sent to every process on this console");
        const auto sendInterrupt = [](const QProcess&){};
#else
        const auto sendInterrupt = [](const QProcess& process) { kill(pid_t(process.processId()), SIGINT); };
#endif
        QStringList qtArguments;
        std::ranges::transform(arguments, std::back_inserter(qtArguments), QString::fromStdString);
        QProcess process;
        process.start(GAC_PROGRAM, qtArguments);
        QTRY_VERIFY_WITH_TIMEOUT(
            hasJournal() && std::filesystem::directory_iterator(getJournalDirectory())->file_size() > 100, 60'000);
        isKilled ? process.kill() : sendInterrupt(process);
        QVERIFY(process.waitForFinished(-1));
        QVERIFY(process.readAllStandardOutput().isEmpty());
        QCOMPARE(process.exitStatus(), isKilled ? QProcess::CrashExit : QProcess::NormalExit);
        const ProcessResult resumed = runProgram(arguments);
        VERIFY_CONTAINS(resumed.err, "Resuming from");
        QCOMPARE(resumed.out, completeOutput);
        const ProcessResult cached = runProgram(arguments);
        VERIFY_CONTAINS(cached.err, "Using cached results");
        QCOMPARE(cached.out, completeOutput);
        QCOMPARE(runProgram({"clear-cache"}).exitCode, 0);
        QVERIFY(!hasJournal());
    }

    void figure4SkipsExperimentsWithoutData() {
        const TemporaryDirectory images;
        const auto makeIdxBytes = [](std::string_view header, std::size_t size, int valueCount) {
            std::string bytes(header);
            for (std::size_t i = 0; i < size; ++i)
                bytes += char(i * i / 7 % valueCount);
            return bytes;
        };
        using namespace std::string_view_literals;
        images.write("train-images-idx3-ubyte",
                     makeIdxBytes("\0\0\x08\x03\0\0\0\x28\0\0\0\x08\0\0\0\x08"sv, 2560, 101));
        images.write("train-labels-idx1-ubyte", makeIdxBytes("\0\0\x08\x01\0\0\0\x28"sv, 40, 3));
        const ProcessResult result =
            runProgram({"sweep", "--preset", "figure4", "--data", concat("mnist=", images / ""), "--set", "data.n=20",
                        "--set", "seeds=1", "--set", "model.epochs=5"});
        QCOMPARE(result.exitCode, 0);
        VERIFY_CONTAINS(result.err, "Skipping the experiments that require CIFAR-10");
        QVERIFY(result.out.find("network-mnist") != std::string::npos &&
                result.out.find("boosting") == std::string::npos);
    }

    void everySmallPresetExportsValidPlot() {
        for (const Preset& preset : getPresets()) {
            if (preset.key == "figure4" || preset.key == "figure7" || preset.key == "figure8")
                continue;
            const ProcessResult result =
                runProgram({"sweep", "--preset", preset.key, "--set", "seeds=2", "--plot", makePath("plot.svg")});
            QCOMPARE(result.err, "");
            QCOMPARE(result.exitCode, 0);
            const QString svg = QString::fromStdString(readFile(makePath("plot.svg")));
            QVERIFY2(svg.contains("<polyline"), preset.key.c_str());
            QVERIFY2(!svg.contains(QRegularExpression("[\" ,]-?(nan|inf)\\b|Nothing to show|is (not )?selected")),
                     preset.key.c_str());
        }
    }
};

const bool commandLineRegistered = registerSuite<CommandLineTest>();

} // namespace gac::test

#include "command_line_test.moc"
