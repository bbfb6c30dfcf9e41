#include "tests/core/table_fixture.h"
#include "tests/support/suite.h"

namespace gac::test {

class TableFormatsTest : public QObject, private TableFixture {
    Q_OBJECT

    const std::vector<double> npzTarget_{0.5, 1, 4, 2};

    /// Returns an NPZ archive with the arrays y, X, X_test and feature_names.
    std::string makeNpz() const {
        const std::vector<double> features{1.5, 2, 3, 4.5, 5, 7, 8, 9.5};
        const auto makeNpy = [](const std::vector<double>& values, const char* shape) {
            return makeNpyBytes("<f8", false, shape, viewAsBytes(std::span(values)));
        };
        return makeZipBytes({{"y.npy", makeNpy(npzTarget_, "4,")},
                             {"X.npy", makeNpy(features, "4, 2")},
                             {"X_test.npy", makeNpy(features, "4, 2")},
                             {"feature_names.npy", makeNpyBytes("<U1", false, "2,", "")}});
    }

private slots:
    /// The workbook fixture contains a text-only first worksheet, a title row, formulas, an error cell and a total row.
    void workbookMatchesEquivalentCsv() {
        const Path path = fixtureDirectory / "tables/workbook.xlsx";
        const auto expected = openFromBytes(makeCsv("day,kind,size,ok,y", 6, [](int row) {
            const StringList sizes{"1.1250", "2.25", "", "4", "3.5", "2.75"};
            return concat("2024-03-0", row + 1, row % 2 == 0 ? ",oak," : ",\"elm, \"\"red\"\"\",", sizes[row],
                          row % 3 == 0 ? ",true," : ",false,", row * row / 4.0);
        }));
        QCOMPARE(openTable(path)->fingerprint, expected->fingerprint);
    }

    void sheetKeySelectsWorksheet() {
        QCOMPARE(openTable(fixtureDirectory / "tables/workbook.xlsx", {{"data.sheet", "other"}})->fingerprint,
                 openFromBytes("a,y\n1.5,2\n2,4.5\n4,1\n7,3\n")->fingerprint);
    }

    void unknownSheetErrorSuggestsClosestName() {
        const Diagnostic error =
            catchInputError([] { openTable(fixtureDirectory / "tables/workbook.xlsx", {{"data.sheet", "Tres"}}); });
        QCOMPARE(error.code, DiagnosticCode::UnknownName);
        VERIFY_CONTAINS(error.message, "\"Trees\"");
    }

    void arffParserFollowsWekaSyntax() {
        const StringList classes{"'a b'", "A", "a", "\"c,%\"", "null"}, endings{"", " % note", ", {1}", " {2} % note"};
        const auto source = openFromBytes(
            "@relation r\n@attribute 'x % {1}' numeric % note\n@attribute \"it's\" real\n"
            "@attribute k { 'a b', A, a, 'c,%', null } % note\n@data\n" +
            makeTableCsv("", [&](int i) { return concat(makeNumericCells(i), ',', classes[i % 5], endings[i % 4]); }));
        QCOMPARE(source->names.features, (StringList{"x % {1}", "it's"}));
        QCOMPARE(source->names.classes, (StringList{"A", "a", "a b", "c,%", "null"}));
        QCOMPARE(
            source->fingerprint,
            openFromBytes(makeTableCsv("a,b,k", [](int i) { return concat(makeNumericCells(i), ',', "rpqst"[i % 5]); }),
                          {{keys::spellings, "exact"}})
                ->fingerprint);
        QVERIFY(containsCode(source->warnings, DiagnosticCode::IgnoredWeights));
    }

    void npzWithZip64HeadersAndScalarsIsRead() {
        QCOMPARE(openTable(fixtureDirectory / "tables/zip64.npz")->fingerprint,
                 openFromBytes("a,b,y\n0,1,0.5\n2,3,1.5\n4,5,4\n6,7,2\n")->fingerprint);
    }

    void invalidTableErrorNamesCause_data() {
        QTest::addColumn<std::string>("bytes");
        QTest::addColumn<DiagnosticCode>("expectedCode");
        QTest::addColumn<std::string>("subject");
        const auto addCase = [](const std::string& bytes, DiagnosticCode expectedCode, const std::string& subject) {
            QTest::addRow("%s (%zu bytes)", subject.c_str(), bytes.size()) << bytes << expectedCode << subject;
        };
        using enum DiagnosticCode;
        const std::string gzipBytes = readFile(directory.writeGzipped("whole.gz", referenceCsv));
        addCase("", MalformedFile, "table.csv");
        addCase("a,b\n", InvalidData, "table.csv");
        addCase(replaceRegex(referenceCsv, "950", "lots"), InvalidColumn, "line 3: \"lots\" in column \"weight\"");
        addCase(makeTableCsv("day,a,y", [](int i) { return concat(i % 12 + 1, "/2/2026,", makeNumericCells(i)); }),
                AmbiguousDateOrder, "data.date_order");
        addCase(replaceRegex(referenceCsv, "950", "0:30"), InvalidColumn, "\"0:30\" in column \"weight\"");
        addCase(replaceRegex(referenceCsv, "950,", ""), MalformedFile, "line 3");
        addCase(replaceRegex(referenceCsv, "950", "inf"), InvalidColumn, "infinite");
        addCase(replaceRegex(referenceCsv, "950", "1e999"), InvalidColumn, "infinite");
        addCase(replaceRegex(referenceCsv, "950", "2026-01-02"), InvalidColumn, "mixes dates with numbers");
        addCase(replaceRegex(referenceCsv, ",7", ",\"7"), InvalidColumn, "line 6: \"\"7\" in column \"y\"");
        addCase(gzipBytes.substr(0, gzipBytes.size() - 12), MalformedFile, "gzip");
        addCase("a;b\n1,234;1\n2,500;2\n3,125;4\n", AmbiguousDecimalMark, "data.decimal");
        addCase("@relation r\n@attribute a numeric\n@data\n{0 1}\n", UnsupportedFormat, "sparse");
        addCase("+1 1:0.5 3:-2\n-1 2:1 3:4e-2\n", UnsupportedFormat, "libsvm");
        addCase("PAR1\x15\x04", UnsupportedFormat, "Parquet");
        addCase("MATLAB 5.0 MAT-file, Platform", UnsupportedFormat, "MAT file");
        addCase("\xd0\xcf\x11\xe0\xa1", UnsupportedFormat, "spreadsheet");
        addCase(makeZipBytes({{"xl/workbook.xml", "<a/>"}}), MalformedFile, "corrupt");
        addCase(makeZipBytes({{"content.xml", "<a/>"}}), UnsupportedFormat, "spreadsheet");
        addCase("@relation r\n@attribute a real\n@attribute k {x,y}\n@data\n1,x\n2,z\n", InvalidData, "line 6: \"z\"");
        addCase(makeZipBytes({{"trees.csv", referenceCsv}}), UnsupportedFormat, "extract");
        addCase(std::string("PK\3\4\0\0", 6), MalformedFile, "zip archive");
        addCase(std::string("\x7f"
                            "ELF\0\0",
                            6),
                UnsupportedFormat, "table.csv");
        addCase(makeNpyBytes("<f8", false, "999999999, 999", ""), MalformedFile, "NPY header");
        addCase(makeNpyBytes("<f8", false, "99999999999999999999, 9", ""), InvalidData, "99999999999999999999");
        addCase(makeNpyBytes("<c16", false, "2, 2", ""), UnsupportedFormat, "dtype");
        addCase(makeNpyBytes("<V2", false, "2, 2", ""), UnsupportedFormat, "bfloat16");
    }

    void invalidTableErrorNamesCause() {
        QFETCH(std::string, bytes);
        QFETCH(DiagnosticCode, expectedCode);
        QFETCH(std::string, subject);
        const Diagnostic error = catchInputError([&] { openFromBytes(bytes); });
        QCOMPARE(error.code, expectedCode);
        VERIFY_CONTAINS(error.formatReason(), subject);
    }

    void npzTrainingArraysAreConcatenated() {
        const auto source = openFromBytes(makeNpz());
        QCOMPARE(source->fingerprint, openFromBytes("a,b,y\n1.5,2,0.5\n3,4.5,1\n5,7,4\n8,9.5,2\n")->fingerprint);
        VERIFY_CONTAINS(joinStrings(formatWarnings(source->warnings), ""),
                        "\"X_test\", \"feature_names\" (set data.arrays");
    }

    void arraysKeySelectsNpzArrays() {
        VERIFY_CONTAINS(openFromBytes(makeNpz(), {{"data.arrays", StringList{"X_test"}}})->summary,
                        "1 feature, target \"X_test 2\"");
    }

    void unknownArrayErrorSuggestsClosestName() {
        const Diagnostic error = catchInputError([&] { openFromBytes(makeNpz(), {{"data.arrays", StringList{"x"}}}); });
        QCOMPARE(error.code, DiagnosticCode::UnknownName);
        VERIFY_CONTAINS(error.message, "\"X\"");
    }

    void corruptNpzMemberIsRejected() {
        std::string npz = makeNpz();
        npz[npz.find(viewAsBytes(std::span(npzTarget_))) + 3] ^= 1;
        QCOMPARE(catchInputError([&] { openFromBytes(npz); }).code, DiagnosticCode::MalformedFile);
    }
};

const bool tableFormatsRegistered = registerSuite<TableFormatsTest>();

} // namespace gac::test

#include "table_formats_test.moc"
