#include "core/study/json/study_file.h"
#include "tests/support/suite.h"

namespace gac::test {

class KnownValuesTest : public QObject {
    Q_OBJECT

private slots:
    /// The expected values were computed by tests/reference/generate_expected.py.
    void resultsMatchReferenceValues_data() {
        QTest::addColumn<QString>("file");
        for (const auto& entry : std::filesystem::directory_iterator(fixtureDirectory / "cases"))
            if (entry.path().extension() == ".json")
                QTest::newRow(entry.path().stem().string().c_str()) << QString::fromStdString(entry.path().string());
    }

    void resultsMatchReferenceValues() {
        QFETCH(const QString, file);
        const SweepResults results = runSweep(readLesson(file.toStdString()).front().activeExperiment());
        const auto rows = parseCsv(readFile(Path(file.toStdString()).replace_extension(".expected.csv")));
        QCOMPARE_GT(rows.size(), 1U);
        for (const StringList& row : std::span(rows).subspan(1)) {
            const MeasureResult& result = results.getMeasureResult({std::stoi(row[0]), 0}, getMeasure(row[2]));
            if (const bool mayBeMissing = row[5] == "1"; result.hasValue() || !mayBeMissing)
                VERIFY_NEAR(result.value(), parseNumber(row[3]).value_or(-1), parseNumber(row[4]).value_or(0));
        }
    }
};

const bool knownValuesRegistered = registerSuite<KnownValuesTest>();

} // namespace gac::test

#include "known_values_test.moc"
