#include "tests/core/table_fixture.h"
#include "tests/support/suite.h"

namespace gac::test {

class TableColumnsTest : public QObject, private TableFixture {
    Q_OBJECT

private slots:
    void ambiguousTimeFormatIsRejectedWithoutNumbersKey() {
        const auto openTableWithTimeCell = [&](const std::string& time, const Settings& settings = {}) {
            return openFromBytes("time,y\n1:02:03,1.5\n9:30,2\n1:15:00,4\n" + time + ",3\n2:01:10,7\n", settings);
        };
        const Diagnostic error = catchInputError([&] { openTableWithTimeCell("10:45"); });
        QCOMPARE(error.code, DiagnosticCode::InvalidColumn);
        VERIFY_CONTAINS(error.message, "line 3: \"9:30\" in column \"time\"");
        QCOMPARE(openTableWithTimeCell("10:45", {{"data.numbers", StringList{"time"}}})->fingerprint,
                 openTableWithTimeCell("0:10:45", {{"data.numbers", StringList{"time"}}})->fingerprint);
        QCOMPARE(
            openTableWithTimeCell("57:24")->fingerprint,
            openFromBytes("time,y\n3723.0,1.5\n570,2\n4500,4\n3444,3\n7270,7\n", {{"data.numbers", StringList{"time"}}})
                ->fingerprint);
    }

    void columnRolesAreInferred_data() {
        addFilePairColumns();
        const std::string referenceCsv = makeTableCsv("a,y", makeNumericCells);
        const auto addLabelColumnCase = [&](const char* name, const char* header,
                                            const std::function<std::string(int)>& makeLabel,
                                            const char* expectedWarning) {
            addFilePair(name, makeTableCsv(header, [&](int i) { return makeLabel(i) + ',' + makeNumericCells(i); }),
                        referenceCsv, expectedWarning);
        };
        addLabelColumnCase("non-contiguous index", ",a,y", [](int i) { return concat(3 * i + i % 2); }, "row labels");
        addLabelColumnCase(
            "index of concatenated data frames", "Unnamed: 0,a,y", [](int i) { return concat(i % 12); }, "row labels");
        addLabelColumnCase(
            "shuffled counter", "instant,a,y", [](int i) { return concat(1 + i * 5 % 24); }, "\"instant\"");
        addLabelColumnCase(
            "R's row names", "\"a\",\"y\"", [](int i) { return concat('"', 2 * i + 1, '"'); }, "row labels");
        addLabelColumnCase("names", "who,a,y", [](int i) { return concat("tree ", i); }, "names or free text");
        addLabelColumnCase(
            "stray quotes", "who,a,y",
            [](int i) {
                return concat(i == 3 ? "\"Big\" oak" : i == 9 ? "elm \"Old\"" : i == 12 ? "\"open" : "t", i);
            },
            "");
        addLabelColumnCase(
            "line breaks in quotes", "who,a,y", [](int i) { return concat("\"a, \"\"b\"\"\n", i, '"'); }, "");
        addLabelColumnCase(
            "identifier with an empty cell", "RespondentID,a,y",
            [](int i) { return i == 5 ? "" : concat(900 + i * 37 % 101); }, "row labels");
        addLabelColumnCase(
            "identifier with a duplicate", "Case no,a,y", [](int i) { return concat(900 + std::max(i, 1) * 37 % 101); },
            "row labels");
        addLabelColumnCase("counter from 1001", "ticket,a,y", [](int i) { return concat(1001 + i); }, "\"ticket\"");
        const auto makeSortedClass = [](int i) { return makeNumericCells(i) + (i < 12 ? ",ash" : ",elm"); };
        addFilePair("increasing first column with sorted classes",
                    makeTableCsv("ticket,a,b,kind", [&](int i) { return concat(40 + i * i, ',', makeSortedClass(i)); }),
                    makeTableCsv("a,b,kind", makeSortedClass), "\"ticket\"");
        addLabelColumnCase(
            "sparse text column", "note,a,y", [](int i) { return i < 2 ? concat("see ", i) : ""; },
            "more than half empty");
        addFilePair("constant last column",
                    makeTableCsv("a,y,remark", [](int i) { return makeNumericCells(i) + ",fine"; }),
                    makeTableCsv("a,remark,y", [](int i) { return replaceRegex(makeNumericCells(i), ",", ",fine,"); }));

        const auto addValueListCase = [&](const char* name, const StringList& inputValues,
                                          const StringList& referenceValues, bool isTarget,
                                          const char* expectedWarning = "") {
            const auto makeCyclicCsv = [&](const StringList& cellValues) {
                return makeTableCsv(isTarget ? "a,b,g" : "g,a,y", [&](int i) {
                    return isTarget ? makeNumericCells(i) + ',' + cellValues[i % cellValues.size()]
                                    : cellValues[i % cellValues.size()] + ',' + makeNumericCells(i);
                });
            };
            addFilePair(name, makeCyclicCsv(inputValues), makeCyclicCsv(referenceValues), expectedWarning);
        };
        addValueListCase("signs", {"+", "-"}, {"a", "b"}, true, "data.missing_marks");
        addValueListCase("x and dash as classes", {"-", "-", "x"}, {"a", "a", "b"}, true);
        addValueListCase("NA as a region code", {"AS", "EU", "NA"}, {"a", "b", "c"}, true);
        addValueListCase("NA as a missing target", {"no", "yes", "yes", "NA"}, {"a", "b", "b", ""}, true,
                         "6 of 24 rows are dropped");
        addValueListCase("empty category", {"blue", "red", ""}, {"a", "b", "c"}, false, "data.missing");
        addValueListCase("mostly empty category", {"pool", "", "", "NA"}, {"a", "b", "b", "b"}, false);
        addValueListCase("numbers mixed with text", {"2", "3", "5more"}, {"a", "b", "c"}, false, "data.numbers");
        addValueListCase("code page", {"\xe4\xe0", "\xed\xe5"}, {"a", "b"}, false);
        addValueListCase("double-byte code page", {"\x83\x41", "\x83\x61"}, {"a", "b"}, false);
        addValueListCase("color codes", {"#00ff00", "#ff0000"}, {"a", "b"}, false);
        addValueListCase("dates", {"1970-01-06", "1970/02/01", "1970-01-02T12:00", "1970-01-02 02:00:00+02:00"},
                         {"5", "31", "1.5", "1"}, false);
        addValueListCase("day first", {"06/01/1970", "13/1/70", "1/2/1970 12:00"}, {"5", "12", "31.5"}, false);
        addValueListCase("month first", {"01/06/1970", "1/13/70", "2/1/1970 12:00 PM"}, {"5", "12", "31.5"}, false);
        addValueListCase("dotted dates", {"06.01.1970", "01.02.1970"}, {"5", "31"}, false);
        addValueListCase("month names", {"6 Jan 1970", "\"February 1, 1970\"", "03-Jan-70", "Mar 1970"},
                         {"5", "31", "2", "59"}, false);
        addValueListCase("months and quarters", {"1970-02", "03/1970", "1970Q2"}, {"31", "59", "90"}, false);
        addValueListCase("durations", {"1:00:05", "42:30", "1 days 00:00:01", "1h 5m", "PT45S"},
                         {"3605", "2550", "86401", "3900", "45"}, false);
        addValueListCase("version numbers", {"1.2.10", "1.3.11"}, {"a", "b"}, false);
        addValueListCase("spellings of true and false", {"True", "0", "1", "FALSE", "yes"}, {"1", "0", "1", "0", "1"},
                         true, "data.spellings");
        addValueListCase("letters that are not booleans", {"f", "n", "t"}, {"a", "b", "c"}, false);
        addValueListCase("missing-value code", {"1.5", "-999", "2.5", "4"}, {"1.5", "", "2.5", "4"}, false, "-999");
        addValueListCase("positive missing-value code", {"21", "9999", "35", "60"}, {"21", "", "35", "60"}, false,
                         "9999");
        addValueListCase("spreadsheet errors", {"1.5", "#DIV/0!", "2.5", "4", "#WERT!"}, {"1.5", "", "2.5", "4", ""},
                         false);
        addFilePair("integer-coded classes",
                    makeTableCsv("a,b,g", [](int i) { return makeNumericCells(i) + concat(',', i % 3 + 1); }),
                    makeTableCsv("a,b,g", [](int i) { return makeNumericCells(i) + concat(',', i % 3 + 1, ".0"); }),
                    "data.task=classification");
    }

    void columnRolesAreInferred() { compareFilePair(); }

    void explicitKeyOverridesInference_data() {
        addFilePairColumns();
        const auto addCase = [](const char* key, const std::string& inputFile, const std::string& referenceFile) {
            addFilePair(key, inputFile, referenceFile);
        };
        const auto makeCsvWithFirstColumn = [](const std::function<std::string(int)>& makeCell) {
            return makeTableCsv("g,a,y", [&](int i) { return makeCell(i) + ',' + makeNumericCells(i); });
        };
        addCase("data.separator=:", replaceRegex(referenceCsv, ",", ":"), referenceCsv);
        addCase("data.header_line=1",
                "0.5,0.5,1\n" + makeTableCsv("", [](int i) { return makeNumericCells(i) + concat(',', i % 2); }),
                makeTableCsv("a,b,y", [](int i) { return makeNumericCells(i) + concat(',', i % 2); }));
        addCase("data.first_line=3", "size,kind,weight,y\n9,elm,9,9\n" + referenceRows, referenceCsv);
        addCase("data.last_line=8", referenceCsv + "Source: the forest, 2024\n", referenceCsv);
        addCase("data.hash_lines=rows", makeCsvWithFirstColumn([](int i) { return i % 2 ? "#b" : "c"; }),
                makeCsvWithFirstColumn([](int i) { return i % 2 ? "b" : "c"; }));
        addCase("data.numbers=weight", replaceRegex(referenceCsv, "950", "lots"),
                replaceRegex(referenceCsv, "950", ""));
        addCase("data.categories=g", makeCsvWithFirstColumn([](int i) { return concat(i % 3); }),
                makeCsvWithFirstColumn([](int i) { return std::string(1, char('a' + i % 3)); }));
        addCase("data.ignore=g", makeCsvWithFirstColumn([](int i) { return concat(i % 3); }),
                makeTableCsv("a,y", makeNumericCells));
        addCase("data.missing_marks=-999", replaceRegex(referenceCsv, "950", "-999.0"),
                replaceRegex(referenceCsv, "950", "NA"));
        addCase("data.missing=drop", referenceCsv + "1,,5,5\n", referenceCsv);
        addCase("data.skip_lines=9", referenceCsv + "1,elm,5,5\n", referenceCsv);
        addCase("data.date_order=month_first",
                makeCsvWithFirstColumn([](int i) { return i % 2 ? "01/02/1970" : "02/01/1970"; }),
                makeCsvWithFirstColumn([](int i) { return i % 2 ? "1" : "31"; }));
        addCase("data.spellings=exact", makeCsvWithFirstColumn([](int i) { return i % 2 ? "MB" : "Mb"; }),
                makeCsvWithFirstColumn([](int i) { return i % 2 ? "a" : "b"; }));
    }

    void explicitKeyOverridesInference() {
        QFETCH(std::string, inputFile);
        QFETCH(std::string, referenceFile);
        const Settings settings = parseExperiment("'model': {'family': 'knn'}, 'data': {'source': 'table', 'path': ''}",
                                                  {QTest::currentDataTag()})
                                      .settings;
        QCOMPARE(openFromBytes(inputFile, settings)->fingerprint, openFromBytes(referenceFile)->fingerprint);
    }

    void missingValueMarkersArePerColumn() {
        const auto makeRow = [](const std::string& code, const std::string& marker, int i) {
            return concat(i % 2 ? "NA" : "EU", ',',
                          i % 3 == 0   ? marker
                          : i % 3 == 1 ? "good"
                                       : "bad",
                          ',', i == 3 ? -999 : (i % 7 - 3) * 800, ',', i == 4 ? code : concat(i % 5), ',', i, ".5");
        };
        const std::string inputFile =
            makeTableCsv("region,grade,balance,age,y", std::bind_front(makeRow, "-999", "NA"));
        const auto source = openFromBytes(inputFile);
        QCOMPARE(source->parseSettings[keys::missingMarkers], (StringList{"age=-999", "grade=na"}));
        QCOMPARE(openFromBytes(inputFile, source->parseSettings)->fingerprint, source->fingerprint);
        QCOMPARE(
            openFromBytes(makeTableCsv("region,grade,balance,age,y", std::bind_front(makeRow, "", "")))->fingerprint,
            source->fingerprint);
    }

    void columnWith150RecurringCategoriesIsEncoded() {
        VERIFY_CONTAINS(openFromBytes(makeCsv("town,a,y", 450,
                                              [](int i) { return concat('t', i % 150, ',', makeNumericCells(i)); }))
                            ->summary,
                        "151 features from 2 columns");
    }

    void invalidDateInLongColumnIsReported() {
        const std::string csv = makeCsv("day,a,y", 2400, [](int i) {
            return concat(i == 2300   ? "NA"
                          : i == 2350 ? "soon"
                                      : concat(i % 28 + 1, '/', i / 28 % 12 + 1, '/', 1990 + i / 336),
                          ',', makeNumericCells(i));
        });
        const Diagnostic error = catchInputError([&] { openFromBytes(csv); });
        QCOMPARE(error.code, DiagnosticCode::InvalidColumn);
        VERIFY_CONTAINS(error.message, "line 2352: \"soon\" in column \"day\"");
    }

    void rowNumberColumnListedInDataNumbersIsFeature() {
        const std::string csv = makeTableCsv("t,a,y", [](int i) { return concat(i, ',', makeNumericCells(i)); });
        VERIFY_CONTAINS(openFromBytes(csv)->summary, "24 rows, 1 feature, target \"y\", regression.");
        VERIFY_CONTAINS(openFromBytes(csv, {{"data.numbers", StringList{"T"}}})->summary, "2 features");
    }

    void columnEquivalentToTargetIsExcluded() {
        std::string csv = "size,lived,alive\n";
        for (int row = 0; row < 40; ++row)
            csv += concat(row % 7, ',', row % 2, row % 2 ? ",yes\n" : ",no\n");
        const auto source = openFromBytes(csv, {{"data.target_column", "LIVED"}});
        VERIFY_CONTAINS(source->summary, "1 feature, target \"lived\", classification into 2 classes");
        VERIFY_CONTAINS(joinStrings(formatWarnings(source->warnings), ""), "equivalent to the target: \"alive\"");
    }

    void unknownColumnErrorSuggestsClosestName() {
        const Diagnostic error =
            catchInputError([&] { openFromBytes(referenceCsv, {{"data.target_column", "wieght"}}); });
        QCOMPARE(error.code, DiagnosticCode::UnknownName);
        VERIFY_CONTAINS(error.message, "\"weight\"");
    }
};

const bool tableColumnsRegistered = registerSuite<TableColumnsTest>();

} // namespace gac::test

#include "table_columns_test.moc"
