#include "tests/fuzz/readers.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

namespace gac::test {

class CorruptFilesTest : public QObject {
    Q_OBJECT

private slots:
    void mutatedFilesAreParsedOrRejected() {
        const TemporaryDirectory directory;
        const std::vector<double> numbers{1, 2, 3, 4, 5, 6, 7, 8.5};
        const StringList seedFiles{
            "Title\nid;a;\"b c\";y\n1;1,5;oak;2\n2;2,5;elm;NA\n3;1.000,5;oak;4\n4;7;ash;1\n5;2;elm;0\n",
            "1 2 3\n4 5 6\n7 8 9.5\n",
            "d,t,ok,y\n01/13/24,1:02:03,True,1\n02/01/24,59:30,0,-999\nMar 9 2024,#NUM!,1,3\nTotal,1h 5m,,4\n",
            "@relation r\n@attribute a real\n@attribute k {x,y}\n@data\n1,x\n?,'y'\n3,y\n2,x\n",
            makeZipBytes({{"X.npy", makeNpyBytes("<f8", false, "4, 2", viewAsBytes(std::span(numbers)))}}),
            makeNpyBytes("<f8", false, "4, 2", viewAsBytes(std::span(numbers))),
            readFile(fixtureDirectory / "format1.gacstudy"),
            readFile(fixtureDirectory / "tables/workbook.xlsx"),
            readFile(fixtureDirectory / "format2/figure.svg"),
            std::string("\0\0\x08\x03\0\0\0\x01\0\0\0\x02\0\0\0\x01xy", 18)};
        const std::string_view specialBytes("\0\n\r\",;. -e9{}[]:#\xff", 18);
        RandomStream random(Seed(1), RandomStreamId::Probe);
        const auto pickRandomIndex = [&](std::size_t count) { return std::size_t(random.generateIndex(Index(count))); };
        int acceptedCount = 0;
        for (int iteration = 0; iteration < 1500; ++iteration) {
            std::string bytes = seedFiles[pickRandomIndex(seedFiles.size())];
            for (std::size_t mutationCount = 1 + pickRandomIndex(3); mutationCount > 0 && !bytes.empty();
                 --mutationCount)
                bytes.replace(pickRandomIndex(bytes.size()),
                              pickRandomIndex(4) == 0 ? pickRandomIndex(30) : pickRandomIndex(2), pickRandomIndex(3),
                              specialBytes[pickRandomIndex(specialBytes.size())]);
            acceptedCount += runAllParsers(directory.write("mutated", bytes));
        }
        // `acceptedCount` must exceed 100, so that the test also covers the parser code that follows input validation.
        QVERIFY(acceptedCount > 100);
    }
};

const bool corruptFilesRegistered = registerSuite<CorruptFilesTest>();

} // namespace gac::test

#include "corrupt_files_test.moc"
