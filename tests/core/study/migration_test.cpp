#include "tests/support/suite.h"

namespace gac::test {

/// The release that wrote format 2 computed the fixtures' values, and saved their study, images and shards.
class MigrationTest : public QObject {
    Q_OBJECT

    const Path directory_ = fixtures / "format2";

    /// Returns the first cell of `csv` that differs from the fixture `fileName`, or an empty string.
    std::string findDifference(const std::string& csv, const std::string& fileName) const {
        const std::vector<Names> rows = csvRows(csv), expectedRows = csvRows(contentsOf(directory_ / fileName));
        if (rows.size() != expectedRows.size())
            return csv;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            for (std::size_t j = 0; j < expectedRows[i].size(); ++j) {
                const std::string &cell = rows[i].at(j), &expected = expectedRows[i][j];
                const double ratio = parseNumber(cell).value_or(0) / parseNumber(expected).value_or(1);
                if (cell != expected && !(std::abs(ratio - 1) < 1e-7))
                    return text(rows[i][0], ": ", cell, ", expected ", expected);
            }
        }
        return {};
    }

    std::string getPath(const std::string& fileName) const { return (directory_ / fileName).string(); }

private slots:
    /// Format 3 would infer something else for each of the study's tables.
    void aStudyKeepsItsValuesAndSavesAsFormat3() {
        const Folder scratch;
        const std::string resaved = (scratch / "resaved.gacstudy").string();
        for (const Finished& run :
             {runProgram({"sweep", getPath("saved.gacstudy"), "--raw", "-", "--save-study", resaved}),
              runProgram({"sweep", resaved, "--raw", "-"})}) {
            QCOMPARE(findDifference(run.out, "values.csv"), "");
            VERIFY_CONTAINS(run.err, "may be a code for a missing one: -999");
            QVERIFY(run.err.find("has changed") == std::string::npos);
        }
        VERIFY_CONTAINS(contentsOf(resaved), "\"format\": 3");
        QVERIFY(contentsOf(resaved).find("\"rules\"") == std::string::npos);
    }

    void aLessonWithoutExplicitKeysKeepsItsValues() {
        const Finished run = runProgram({"sweep", getPath("lesson.json"), "--step", "2", "--raw", "-"});
        QCOMPARE(findDifference(run.out, "lesson_step2.csv"), "");
    }

    void imagesKeepTheirValues() {
        for (const char* fileName : {"figure.svg", "figure.png", "figure.pdf"})
            QCOMPARE(findDifference(runProgram({"sweep", getPath(fileName), "--raw", "-"}).out, "figure.csv"), "");
    }

    void shardsMergeWithTheirNotes() {
        QCOMPARE(runProgram({"merge", getPath("shard1.csv"), getPath("shard2.csv"), "--raw", "-"}).out,
                 contentsOf(directory_ / "merged.csv"));
    }
};

const bool migrationRegistered = registerSuite<MigrationTest>();

} // namespace gac::test

#include "migration_test.moc"
