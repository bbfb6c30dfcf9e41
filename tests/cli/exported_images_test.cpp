#include "core/io/image/xmp.h"
#include "tests/support/suite.h"

namespace gac::test {

class ExportedImagesTest : public QObject {
    Q_OBJECT

    static std::string makeTableCsv() {
        std::string table = "x,z,y\n";
        for (int i = 0; i < 45; ++i)
            table += concat(70001.5 + i * 7 % 45, ',', i * 7 % 11, ',', std::sin(i), '\n');
        return table;
    }

    static std::string writeStudy(const TemporaryDirectory& directory, const std::string& extraDataKeys = "") {
        directory.write("rows.csv", makeTableCsv());
        std::string json = concat("{'data': {'source': 'table', 'path': 'rows.csv'", extraDataKeys,
                                  "}, 'model': {'family': 'knn'}, 'seeds': 3, ",
                                  "'panels': [{'title': '</gac:study> & ]]> \\u0001 é'}],  'sweep': {'parameter': "
                                  "'model.neighbors', 'values': [1, 2]}}");
        std::ranges::replace(json, '\'', '"');
        return directory.write("study.json", json).string();
    }

private slots:
    void imageReproducesResultsWithoutEmbeddingData_data() { addCases<std::string>({{"pdf"}, {"svg"}, {"PNG"}}); }
    void imageReproducesResultsWithoutEmbeddingData() {
        const TemporaryDirectory dataDirectory, outputDirectory;
        const Path imagePath = outputDirectory / ("figure." + std::get<0>(getCurrentCase<std::string>()));
        const ProcessResult first =
            runProgram({"sweep", writeStudy(dataDirectory), "--plot", imagePath.string(), "--raw", "-"});
        QCOMPARE(first.exitCode, 0);
        const ImageProvenance provenance = extractProvenance(readFile(imagePath)).value_or(ImageProvenance());
        QCOMPARE(provenance.program, "GAC Explorer " GAC_VERSION);
        VERIFY_CONTAINS(provenance.study, "</gac:study> & ]]>");
        QVERIFY(provenance.study.find("7000") == std::string::npos);
        for (const TemporaryDirectory* directory : {&dataDirectory, &outputDirectory})
            QVERIFY(readFile(imagePath).find((*directory / "").parent_path().filename().string()) == std::string::npos);

        const StringList reopenArguments{"sweep", imagePath.string(), "--raw", "-"};
        QCOMPARE(runProgram(reopenArguments).out, first.out);
        // Delete rows.csv to simulate opening the image on a machine without the data file.
        std::filesystem::remove(dataDirectory / "rows.csv");
        VERIFY_CONTAINS(runProgram(reopenArguments).err, "copy rows.csv to the same directory");
        outputDirectory.write("rows.csv", makeTableCsv());
        QCOMPARE(runProgram(reopenArguments).out, first.out);
    }

    void singlePanelImageEmbedsOnlyRequiredSettings() {
        const TemporaryDirectory directory;
        directory.write("clinic.csv", makeTableCsv());
        directory.write("shown.csv", makeCsv("diagnosis,x,y", 45, [](int i) {
                            return concat(i % 2, ',', std::cos(i), ',', std::sin(3 * i));
                        }));
        const std::string model =
            "'model': {'family': 'knn'}, 'sweep': {'parameter': 'model.neighbors', 'values': [1, 2, 4]}";
        const std::string data = "'data': {'source': 'table', 'path': 'shown.csv', 'ignore': ['diagnosis']}, ";
        std::string json =
            concat("{'title': 'Unpublished', 'description': 'Private', 'page': {'letters': true}, 'experiments': [",
                   "{'name': 'hidden', 'data': {'source': 'table', 'path': 'clinic.csv'}, ", model,
                   "}, {'name': 'one', ", data, model, "}, {'name': 'two', 'seed': 5, ", data, model,
                   "}], 'panels': [{'experiments': ['hidden']}, {'experiments': ['one', 'two'], 'curves': {'hidden': "
                   "{'label': 'Private'}}}]}");
        std::ranges::replace(json, '\'', '"');
        QCOMPARE(runProgram({"sweep", directory.write("s.json", json).string(), "--panel", "2", "--plot",
                             concat(directory / "first.svg")})
                     .exitCode,
                 0);
        const std::string first = readFile(directory / "first.svg");
        for (const char* secret : {"clinic", "hidden", "diagnosis", "Unpublished", "Private"})
            QVERIFY2(first.find(secret) == std::string::npos, secret);

        std::filesystem::remove(directory / "clinic.csv");
        QCOMPARE(
            runProgram({"sweep", concat(directory / "first.svg"), "--plot", concat(directory / "second.svg")}).exitCode,
            0);
        const auto removeMetadata = [](const std::string& svg) { return svg.substr(0, svg.find("<metadata>")); };
        QVERIFY(removeMetadata(readFile(directory / "second.svg")) == removeMetadata(first));
    }

    void importedRunsImageOmitsFilePathHyperparameters() {
        const TemporaryDirectory directory;
        directory.write("a.txt", "1 0\n0 1\n1 1\n");
        directory.write("b.txt", "1 0\n1 0.1\n1 0.2\n");
        directory.write("runs.csv",
                        "file,width,data_dir\na.txt,1,/home/someone/a\na.txt,2,/home/someone/a\nb.txt,1,/home/"
                        "someone/b\nb.txt,2,/home/someone/b\n");
        const Path study = directory.write(
            "s.json",
            R"({"data": {"source": "runs", "path": "runs.csv"}, "model": {"family": "runs", "data_dir": "/home/someone/b"},
            "sweep": {"parameter": "model.width", "values": []}, "measures": ["gac"]})");
        const ProcessResult first =
            runProgram({"sweep", study.string(), "--plot", concat(directory / "a.svg"), "--raw", "-"});
        QCOMPARE(first.exitCode, 0);
        QVERIFY(readFile(directory / "a.svg").find("someone") == std::string::npos);
        QCOMPARE(runProgram({"sweep", concat(directory / "a.svg"), "--raw", "-"}).out, first.out);
    }

    void noEmbedStudyOptionOmitsStudy() {
        const TemporaryDirectory directory;
        QCOMPARE(runProgram({"sweep", writeStudy(directory), "--no-embed-study", "--plot", concat(directory / "a.png")})
                     .exitCode,
                 0);
        QCOMPARE(extractProvenance(readFile(directory / "a.png")).value().study, "");
    }

    void xmpRewrittenByEditorIsParsed() {
        const std::string rdf = "xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'";
        const std::string inkscape =
            concat("<svg xmlns:ns1='urn:gac-explorer:1' xmlns:ns2='adobe:ns:meta/' ", rdf,
                   "><metadata><ns2:xmpmeta><rdf:RDF><rdf:Description><ns1:study>{&quot;a&quot;}"
                   "</ns1:study></rdf:Description></rdf:RDF></ns2:xmpmeta></metadata></svg>");
        const std::string exiv2 = concat("\x89PNG<x:xmpmeta xmlns:x='adobe:ns:meta/'><rdf:RDF ", rdf,
                                         "><rdf:Description xmlns:gac='urn:gac-explorer:1/' "
                                         "gac:study='{&quot;a&quot;}'/></rdf:RDF></x:xmpmeta>\xff");
        for (const std::string& file : {inkscape, exiv2})
            QCOMPARE(extractProvenance(file).value_or(ImageProvenance()).study, "{\"a\"}");
    }

    void vectorImagesSpecifyPortableFont() {
        const TemporaryDirectory directory;
        for (const char* name : {"a.pdf", "a.svg"})
            QCOMPARE(runProgram({"sweep", writeStudy(directory), "--plot", concat(directory / name)}).exitCode, 0);
        VERIFY_CONTAINS(readFile(directory / "a.pdf"), "/BaseFont /DejaVuSans");
        VERIFY_CONTAINS(readFile(directory / "a.svg"), "font-family=\"DejaVu Sans, Verdana, sans-serif\"");
    }

    void manuallyEditedRowsAreNotEmbedded() {
        const TemporaryDirectory directory;
        const std::string imagePath = (directory / "a.svg").string();
        QCOMPARE(
            runProgram({"sweep", writeStudy(directory, ", 'points': [0, 1, 0.123456, 1, 0, 2]"), "--plot", imagePath})
                .exitCode,
            0);
        QVERIFY(readFile(imagePath).find("0.123456") == std::string::npos);
        VERIFY_CONTAINS(runProgram({"sweep", imagePath}).err, "manually edited rows");
    }

    void imageWithoutStudyIsRejected() {
        const TemporaryDirectory directory;
        VERIFY_CONTAINS(runProgram({"sweep", directory.write("b.png", "\x89PNG").string()}).err, "contains no study");
    }

    void modelRankingIsReproducibleFromImageOrStudy() {
        const TemporaryDirectory directory;
        const std::string imagePath = (directory / "all.pdf").string();
        const auto table = parseCsv(
            runProgram({"compare", directory.write("rows.csv", makeTableCsv()).string(), "--plot", imagePath}).out);
        QCOMPARE(table.at(0), (StringList{"family", "setting", "gac", "validation", "test", "test_se"}));
        // `table` has a header row, a row for the constant predictor, and a row for each family except "series".
        QCOMPARE(table.size(), getFamilies().size() + 1);
        std::set<StringList> ranked, plotted;
        for (const StringList& row : std::span(table).subspan(1))
            ranked.insert({row[2], row[4]});
        const auto panel = parseCsv(runProgram({"sweep", imagePath, "--panel-csv", "-"}).out);
        for (const StringList& row : std::span(panel).subspan(1))
            plotted.insert({row[1], row[2]});
        QVERIFY(plotted == ranked);
        const Path dataOnlyStudy = directory.write("data.json", R"({"data": {"source": "table", "path": "rows.csv"}})");
        QVERIFY(parseCsv(runProgram({"compare", dataOnlyStudy.string()}).out) == table);
    }
};

const bool exportedImagesRegistered = registerSuite<ExportedImagesTest>();

} // namespace gac::test

#include "exported_images_test.moc"
