#pragma once

#include "core/data/sampling.h"
#include "tests/support/suite.h"

#include <QRegularExpression>

namespace gac::test {

/// A base class of the suites that write a table to a temporary file and open it.
struct TableFixture {
    const std::string referenceCsv =
        "size,kind,weight,y\n1.5,oak,1200,0.25\n2.25,elm,950,-1.5\n0.5,oak,3100,2\n4,ash,800,0.125\n"
        "3.5,elm,1700,7\n2.75,oak,1150,3.5\n1.25,ash,2400,-0.75\n";
    const std::string referenceRows = referenceCsv.substr(referenceCsv.find('\n') + 1);
    TemporaryDirectory directory;

    static std::string replaceRegex(const std::string& input, const char* pattern, const char* replacement) {
        return QString::fromStdString(input)
            .replace(QRegularExpression(pattern, QRegularExpression::MultilineOption), replacement)
            .toStdString();
    }

    /// Returns CSV text with `header` and 24 rows, where row i is `makeRow(i)`.
    static std::string makeTableCsv(const std::string& header, const std::function<std::string(int)>& makeRow) {
        return makeCsv(header, 24, makeRow);
    }

    static std::string makeNumericCells(int row) { return concat(row * 7 % 23 - 11, ".5,", row * 5 % 17, ".25"); }

    std::shared_ptr<const DataSource> openFromBytes(const std::string& bytes, const Settings& settings = {}) {
        return openTable(directory.write("table.csv", bytes), settings);
    }

    static void addFilePairColumns() {
        QTest::addColumn<std::string>("inputFile");
        QTest::addColumn<std::string>("referenceFile");
        QTest::addColumn<std::string>("expectedWarning");
    }

    static void addFilePair(const char* name, const std::string& inputFile, const std::string& referenceFile,
                            const std::string& expectedWarning = "") {
        QTest::newRow(name) << inputFile << referenceFile << expectedWarning;
    }

    /// Verifies that the input file and the reference file parse to the same table, both with the inferred settings and
    /// with the explicit keys that a study saves.
    void compareFilePair() {
        QFETCH(std::string, inputFile);
        QFETCH(std::string, referenceFile);
        QFETCH(std::string, expectedWarning);
        const auto source = openFromBytes(inputFile);
        QVERIFY2(source->fingerprint == openFromBytes(referenceFile)->fingerprint, source->summary.c_str());
        VERIFY_CONTAINS(joinStrings(formatWarnings(source->warnings), "\n"), expectedWarning);
        QCOMPARE(openFromBytes(inputFile, source->parseSettings)->fingerprint, source->fingerprint);
    }
};

} // namespace gac::test
