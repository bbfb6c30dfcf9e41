#include "core/data/folds.h"
#include "core/data/sampling.h"
#include "tests/support/suite.h"

#include <QDate>

namespace gac::test {

class TableChecksTest : public QObject {
    Q_OBJECT

    TemporaryDirectory directory_;

    /// Returns a reproducible, approximately standard normal value for the cell (`row`, `column`).
    static double sampleCellValue(int row, int column) {
        return std::round(1000 * RandomStream(Seed(row), RandomStreamId::Probe, column).generateNormalVector(1)[0]) /
                   1000 +
               1e-4;
    }

    static std::string sampleTwoCells(int row) { return concat(sampleCellValue(row, 0), ',', sampleCellValue(row, 1)); }

    std::shared_ptr<const DataSource> openCsv(const std::string& csv, const Settings& settings = {}) const {
        return openTable(directory_.write("table.csv", csv), settings);
    }

    /// Writes a table whose first feature identifies the row's group. Returns the settings that load the table, with
    /// `overrides` applied.
    Settings makeGroupedSettings(const Settings& overrides) const {
        const Path path = directory_.write("groups.csv", makeCsv("g,a,y,patient", 200, [](int row) {
                                               const int group = int(std::sqrt(8 * row));
                                               return concat(group, ".5,", sampleTwoCells(row), ",p", group);
                                           }));
        return applyDefaults(Settings{{"model.family", "knn"},
                                      {"data.source", "table"},
                                      {"data.path", path.string()},
                                      {"data.target_column", "y"},
                                      {"data.standardize", false},
                                      {"data.group_column", "patient"}}
                                 .copyWithOverrides(overrides));
    }

    static bool splitsShareFirstFeatureValue(const Dataset& data) {
        const Vector train = data.x.train.col(0), test = data.x.test.col(0);
        return std::ranges::find_first_of(train, test) != train.end();
    }

private slots:
    void quickFixResolvesValidityWarning_data() {
        QTest::addColumn<std::string>("csv");
        QTest::addColumn<DiagnosticCode>("code");
        QTest::addColumn<std::string>("subject");
        const auto addCase = [](const char* name, DiagnosticCode code, const std::string& subject,
                                const std::string& header, const std::function<std::string(int)>& makeRow) {
            QTest::newRow(name) << makeCsv(header, 120, makeRow) << code << subject;
        };
        using enum DiagnosticCode;
        addCase("duplicates", DuplicateRows, "80 of 120 rows", "a,b,y",
                [](int row) { return concat(sampleTwoCells(row % 40), ',', sampleCellValue(row % 40, 2)); });
        addCase("sum", TargetLeakage, "\"casual\", \"members\"", "a,b,casual,members,y", [](int row) {
            const int casual = row * 37 % 101, members = row * row % 89;
            return concat(sampleTwoCells(row), ',', casual, ',', members, ',', casual + members);
        });
        addCase("monotone function", TargetLeakage, "\"log_price\"", "a,b,log_price,y", [](int row) {
            return concat(sampleTwoCells(row), ',', sampleCellValue(row, 2), ',',
                          formatExactNumber(std::exp(sampleCellValue(row, 2))));
        });
        addCase("thresholded score", TargetLeakage, "\"score\"", "a,b,score,y", [](int row) {
            return concat(sampleTwoCells(row), ',', sampleCellValue(row, 2),
                          sampleCellValue(row, 2) > 0 ? ",pass" : ",fail");
        });
        addCase("dates", ShuffledDates, "\"day\"", "day,a,y", [](int row) {
            return concat(QDate(2024, 1, 1).addDays(row).toString(Qt::ISODate).toStdString(), ',', sampleTwoCells(row));
        });
        addCase("rare class", RareClass, "\"ash\" (1 row, line 52)", "a,b,y", [](int row) {
            return sampleTwoCells(row) + (row == 50 ? ",ash" : row % 2 == 0 ? ",oak" : ",elm");
        });
        addCase("outlier", Outlier, "\"y\" on line 32", "a,b,y",
                [](int row) { return concat(sampleTwoCells(row), ',', row == 30 ? 4321.5 : sampleCellValue(row, 2)); });
        addCase("unnamed identifier", IdentifierFeature, "\"ticket\"", "ticket,a,y",
                [](int row) { return concat(5000 + row * 7919 % 10007, ',', sampleTwoCells(row)); });
    }
    void quickFixResolvesValidityWarning() {
        QFETCH(const std::string, csv);
        QFETCH(const DiagnosticCode, code);
        QFETCH(const std::string, subject);
        const Diagnostics warnings = openCsv(csv)->warnings;
        const auto warning = std::ranges::find(warnings, code, &Diagnostic::code);
        QVERIFY2(warning != warnings.end(), joinStrings(formatWarnings(warnings), " ").c_str());
        VERIFY_CONTAINS(warning->message, subject);
        QCOMPARE(warning->quickFixes.empty(), code == DiagnosticCode::RareClass);
        for (const QuickFix& fix : warning->quickFixes)
            QVERIFY(!containsCode(openCsv(csv, {{fix.key, fix.operand}})->warnings, code));
    }

    void noisyTargetDependenceGivesNoLeakageWarning() {
        for (int offset = 0; offset < 2000; offset += 100) {
            const auto source = openCsv(makeCsv("a,b,y", 30 + offset / 10, [&](int row) {
                row += offset;
                return concat(sampleTwoCells(row), ',',
                              sampleCellValue(row, 0) + sampleCellValue(row, 1) + 0.1 * sampleCellValue(row, 2));
            }));
            QCOMPARE(formatWarnings(source->warnings), StringList());
        }
    }

    void unseenTestClassesAreReported() {
        const auto makeTable = [](const char* evenRowClass, const char* oddRowClass) {
            return makeCsv("a,b,y", 20, [&](int row) {
                return concat(sampleTwoCells(row + *oddRowClass), ',', row % 2 ? oddRowClass : evenRowClass);
            });
        };
        const auto openWithTestFile = [&](const std::string& csv) {
            return openCsv(makeTable("oak", "elm"), {{"data.test_path", directory_.write("test.csv", csv).string()}});
        };
        QCOMPARE(catchInputError([&] { openWithTestFile(makeTable("fir", "ash")); }).code,
                 DiagnosticCode::UnseenTestClass);
        QVERIFY(containsCode(openWithTestFile(makeTable("oak", "ash"))->warnings, DiagnosticCode::UnseenTestClass));
    }

    void splitsAndFoldsDoNotDivideGroups() {
        for (const Settings& overrides : {Settings(), {{"data.n", 30.0}}, {{"data.split", "ordered"}}}) {
            const Settings settings = makeGroupedSettings(overrides);
            const auto source = openTable(settings[keys::path], settings);
            for (int seed = 0; seed < 10; ++seed) {
                const Dataset data = sampleDataset(*source->makeSampler(Seed(seed)), settings, Seed(seed));
                QCOMPARE(data.featureCount(), 2); // The group column is not a feature.
                QVERIFY(data.x.test.rows() > 0 && !splitsShareFirstFeatureValue(data));
                const CrossValidationSource folds(*source, settings, Seed(seed));
                for (int fold = 0; fold < folds.getFoldCount(); ++fold)
                    QVERIFY(!splitsShareFirstFeatureValue(
                        sampleDataset(*folds.makeSampler(Seed(seed + fold)), settings, Seed(seed + fold))));
            }
        }
    }

    void orderedSplitTrainsOnlyOnEarlierRows() {
        const Settings settings =
            applyDefaults({{"model.family", "knn"}, {"data.source", "table"}, {"data.split", "ordered"}});
        const auto source =
            openCsv(makeCsv("t,a,y", 100, [](int row) { return concat(row, ".5,", sampleTwoCells(row)); }), settings);
        const auto isSplitOrdered = [&](const DataSource& dataSource, int seed) {
            const Dataset data = sampleDataset(*dataSource.makeSampler(Seed(seed)), settings, Seed(seed));
            return data.x.train.col(0).maxCoeff() < data.x.test.col(0).minCoeff();
        };
        const CrossValidationSource folds(*source, settings, Seed(3));
        QCOMPARE_GT(folds.getFoldCount(), 1);
        for (int index = 0; index < folds.getFoldCount(); ++index)
            QVERIFY(isSplitOrdered(*source, index) && isSplitOrdered(folds, 3 + index));
    }
};

const bool tableChecksRegistered = registerSuite<TableChecksTest>();

} // namespace gac::test

#include "table_checks_test.moc"
