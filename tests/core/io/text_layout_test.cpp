#include "tests/core/table_fixture.h"
#include "tests/support/suite.h"

#include <QStringEncoder>

namespace gac::test {

class TextLayoutTest : public QObject, private TableFixture {
    Q_OBJECT

    /// Returns a CSV table of 30,000 records, each of which contains a quoted line break.
    static std::string makeLongQuotedCsv() {
        std::string csv = "a,note,y\n";
        for (int row = 0; row < 30'000; ++row)
            csv += concat('"', row % 97, ".5\",\"n\"\"\r\n", row, "\",", row % 13, ".5\r\n");
        return csv;
    }

private slots:
    void tableLayoutIsInferred_data() {
        addFilePairColumns();
        const auto addCase = [&](const char* name, const std::string& inputFile, const char* expectedWarning = "") {
            addFilePair(name, inputFile, referenceCsv, expectedWarning);
        };
        const std::string semicolons = replaceRegex(referenceCsv, ",", ";"),
                          decimalCommas = replaceRegex(semicolons, R"(\.)", ",");
        const std::string tabs = replaceRegex(referenceCsv, ",", "\t");
        addCase("semicolons", semicolons);
        addCase("decimal commas", decimalCommas);
        addCase("period as thousands separator", replaceRegex(decimalCommas, R"(;(\d)(\d{3});)", R"(;\1.\2;)"));
        addCase("tabs", tabs);
        addCase("spaces", replaceRegex(referenceCsv, ",", "   "));
        addCase("spaces, then a tab", replaceRegex(replaceRegex(referenceCsv, ",([^,]*)$", "\t\\1"), ",", "  "));
        addCase("spaces and decimal commas", replaceRegex(decimalCommas, ";", " "));
        addCase("padded", replaceRegex(referenceCsv, ",", " , "));
        addCase("quoted", replaceRegex(referenceCsv, "([^,\n]+)", "\"\\1\""));
        addCase("byte-order mark", "\xef\xbb\xbf" + referenceCsv);
        addCase("CRLF", replaceRegex(referenceCsv, "\n", "\r\n"));
        addCase("CR", replaceRegex(referenceCsv, "\n", "\r"));
        addCase("title", "Trees of 2024\n\n" + referenceCsv, "line 1 as a title");
        addCase("padded title", "Trees,,,\n,,,\n" + referenceCsv);
        addCase("sep=", "sep=;\n" + semicolons);
        addCase("metadata preamble", "Model,Scope9\nRate,1000\nDay,2024,1,5,9\n" + referenceCsv,
                "Skipped lines 1 to 3");
        addCase("padded metadata preamble", "Model,Scope9,,\nRate,1000,,\n" + referenceCsv);
        addCase("comment", "# made by hand, today, at noon, here\n" + referenceCsv);
        addCase("header in a comment", "# size,kind,weight,y\n" + referenceRows);
        addCase("row commented out", referenceCsv + "#9.5,oak,100,1\n", "data.hash_lines");
        addCase("units row", "size,kind,weight,y\nmm,,g,m/s\n" + referenceRows, "line 2 as units");
        addCase("units row of dashes", "size,kind,weight,y\n-,,-,-\n" + referenceRows);
        addCase("totals", referenceCsv + "Total,,11300,10.625\n", "data.skip_lines");
        addCase("total first", "size,kind,weight,y\n15.75,Total,11300,10.625\n" + referenceRows, "Skipped line 2");
        addCase("labeled statistics", referenceCsv + "2.25,Average,1614,1.52\n2.25,Median,1200,0.25\n4,Max,3100,7\n",
                "Skipped lines 9");
        addCase("unlabeled mean", referenceCsv + "2.25,,1614.29,1.518\n", "Skipped line 9");
        addCase("subtotals",
                replaceRegex(referenceCsv, "^4,ash", "4.25,Subtotal,5250,0.75\n4,ash") +
                    "11.5,Subtotal,6050,9.875\n15.75,Grand total,11300,10.625\n",
                "Skipped lines 5");
        addCase("en dash for a minus", replaceRegex(referenceCsv, "-1.5", "\u20131.5"));
        addCase("footer", referenceCsv + "\nSource: the forest\nCounted in 2024\n", "2 lines after line 8");
        addCase("padded footer after totals", referenceCsv + "Total,,11300,10.625\nSource: the forest,,,\n",
                "data.skip_lines");
        addCase("no header", referenceRows);
        addCase("header repeated", replaceRegex(referenceCsv, "^4,ash", "\nsize,kind,weight,y\n4,ash"));
        addCase("empty rows", replaceRegex(referenceCsv, "\n", "\n\n,,,\n"));
        addCase("trailing separator", replaceRegex(referenceCsv, "\n", ",\n"));
        addCase("no final newline", referenceCsv.substr(0, referenceCsv.size() - 1));
        addCase("letter case", replaceRegex(referenceCsv, "1.5,oak", "+1.5,OAK"),
                "\"OAK\" = \"oak\" (set data.spellings");
        addCase("trailing minus", replaceRegex(referenceCsv, "-1.5", "1.5-"));
        addCase("typographic minus", replaceRegex(referenceCsv, "-1.5", "\u22121.5"));
        addCase("thousands comma", replaceRegex(referenceCsv, "1200", "\"1,200\""));
        addCase("units in cells", replaceRegex(referenceCsv, "^([0-9.]+),", "\\1 mm,"));
        addCase("trailing period", replaceRegex(referenceCsv, "4,ash", "4,Ash."));
        addCase("UTF-16", QByteArray(QStringEncoder(QStringConverter::Utf16LE, QStringConverter::Flag::WriteBom)(
                                         QString::fromStdString(referenceCsv)))
                              .toStdString());
        addCase("gzip", readFile(directory.writeGzipped("t.gz", referenceCsv)));
        addCase("ARFF", "% trees\n@RELATION 'a b'\n@attribute size real\n@attribute 'kind of "
                        "tree'{ash,elm,oak}\n@attribute w integer\n"
                        "@attribute y numeric\n\n@data\n" +
                            replaceRegex(referenceRows, "oak", "'oak'") + "% end\n");
    }

    void tableLayoutIsInferred() { compareFilePair(); }

    void numericHeaderIsInferred_data() {
        addFilePairColumns();
        const auto makeClassRow = [](int i) { return makeNumericCells(i) + (i % 2 == 0 ? ",oak" : ",elm"); };
        const auto makeNumericRow = [](int i) { return makeNumericCells(i) + concat(',', i % 5, ".5"); };
        const auto makeIntegerRow = [](int i) { return concat(i % 3, ',', (i + 1) % 4, ',', (i * i + 2) % 5); };
        addFilePair("wavelengths and a class", makeTableCsv("400.5,401.0,kind", makeClassRow),
                    makeTableCsv("a,b,kind", makeClassRow), "data.header_line=0");
        addFilePair("wavelengths and a numeric target", makeTableCsv("850.5,852.5,fat", makeNumericRow),
                    makeTableCsv("a,b,y", makeNumericRow), "data.header_line=0");
        addFilePair("wavelengths only", makeTableCsv("400,402,404", makeNumericRow),
                    makeTableCsv("a,b,y", makeNumericRow), "data.header_line=0");
        addFilePair("column indices and a class name", makeTableCsv("0,1,label", makeClassRow),
                    makeTableCsv("a,b,kind", makeClassRow));
        addFilePair("column indices after a metadata preamble",
                    "Model,Scope9\nRate,1000\n" + makeTableCsv("0,1,2", makeNumericRow),
                    makeTableCsv("a,b,y", makeNumericRow));
        addFilePair("column indices above a class column", makeTableCsv("0,1,2", makeClassRow),
                    makeTableCsv("a,b,kind", makeClassRow));
        addFilePair("years after a title", "Survey, 2026\n\n" + makeTableCsv("2001,2002,kind", makeClassRow),
                    makeTableCsv("a,b,kind", makeClassRow));
        addFilePair("header followed by consecutive integers", "a,b,y\n0,1,2\n" + makeTableCsv("", makeNumericRow),
                    "a,b,y\n0.0,1.0,2.0\n" + makeTableCsv("", makeNumericRow));
        addFilePair("column indices", makeTableCsv("0,1,2", makeNumericRow), makeTableCsv("a,b,y", makeNumericRow));
        addFilePair("consecutive integers in the first data row", makeTableCsv("", makeIntegerRow),
                    makeTableCsv("a,b,y", makeIntegerRow), "data.header_line=1");
        addFilePair("rare class in the first data row", "1.5,2.25,ash\n" + makeTableCsv("", makeClassRow),
                    "a,b,kind\n1.5,2.25,ash\n" + makeTableCsv("", makeClassRow));
    }

    void numericHeaderIsInferred() { compareFilePair(); }

    void categoryNamedAverageIsNotASummaryRow() {
        const std::string csv = makeTableCsv(
            "grade,a,y", [](int i) { return concat(i % 3 == 2 ? "average" : "good", ',', i % 2, ',', i % 3); });
        VERIFY_CONTAINS(openFromBytes(csv)->summary, "24 rows");
    }

    void testFileLayoutIsInferredUnlessOverridden() {
        const auto loadFingerprint = [&](const std::string& trainCsv, const std::string& testCsv, Settings settings) {
            static int fileCount = 0;
            settings.set("data.test_path", directory.write(concat("test", ++fileCount), testCsv).string());
            return openFromBytes(trainCsv, settings)->fingerprint;
        };
        const std::string expected = loadFingerprint(referenceCsv, referenceCsv, {}),
                          colons = replaceRegex(referenceCsv, ",", ":");
        QCOMPARE(loadFingerprint(referenceCsv, "Tests\n" + replaceRegex(referenceCsv, ",", ";"),
                                 openFromBytes(referenceCsv)->parseSettings),
                 expected);
        QCOMPARE(loadFingerprint(colons, colons, {{"data.separator", ":"}}), expected);
    }

    void quotedRecordsCanSpanReadChunks() {
        std::string unquotedCsv = "a,note,y\n";
        for (int row = 0; row < 30'000; ++row)
            unquotedCsv += concat(row % 97, ".5,n", row, ',', row % 13, ".5\n");
        QCOMPARE(openFromBytes(makeLongQuotedCsv())->fingerprint, openFromBytes(unquotedCsv)->fingerprint);
    }

    void lineNumbersIncludeQuotedLineBreaks() {
        const Diagnostic error = catchInputError([&] { openFromBytes(makeLongQuotedCsv() + "1,2\r\n"); });
        QCOMPARE(error.code, DiagnosticCode::MalformedFile);
        VERIFY_CONTAINS(error.message, "line 60002");
    }

    void invalidLayoutKeyErrorNamesCause() {
        const Diagnostic separatorError =
            catchInputError([&] { openFromBytes(referenceCsv, {{"data.separator", "semi"}}); });
        QCOMPARE(separatorError.code, DiagnosticCode::InvalidValue);
        VERIFY_CONTAINS(separatorError.message, "data.separator");
        const Diagnostic headerError =
            catchInputError([&] { openFromBytes("Trees\n" + referenceCsv, {{"data.header_line", 1.0}}); });
        QCOMPARE(headerError.code, DiagnosticCode::ConflictingSettings);
        VERIFY_CONTAINS(headerError.message, "data.header_line");
        QCOMPARE(catchInputError([&] { openFromBytes(referenceCsv, {{"data.first_line", 99.0}}); }).code,
                 DiagnosticCode::InvalidData);
    }
};

const bool textLayoutRegistered = registerSuite<TextLayoutTest>();

} // namespace gac::test

#include "text_layout_test.moc"
