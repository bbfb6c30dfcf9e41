#include "core/io/array/matrix_file.h"
#include "core/io/image/image_files.h"
#include "core/measures/imported_model.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

namespace gac::test {

using namespace std::string_literals;

class ArraysTest : public QObject {
    Q_OBJECT

    const std::string pixels_ = "\x00\x33\x66\x99"s;
    const std::string images_ = "\0\0\x08\x03\0\0\0\x04\0\0\0\x02\0\0\0\x02"s + pixels_ + pixels_ + pixels_ + pixels_;
    const std::string labels_ = "\0\0\x08\x01\0\0\0\x04\x01\x02\x05\x02"s;
    TemporaryDirectory directory_;

    static Matrix readFullMatrix(const MatrixFile& file) {
        return file.values->readBlock({0, file.values->rows()}, {0, file.values->cols()});
    }

    static std::string makeCifarPixels() { return std::string(3072, 'K') + std::string(3072, '.'); }

    /// Returns the Python 2 pickle of {'data': array, 'labels': [6, 9], 'batch_label': 'b'}.
    static std::string makePickledCifarBatch() {
        return "\x80\x02}q\x01(U\x04"s + "dataq\x02" + "cnumpy.core.multiarray\n_reconstruct\nq\x03" +
               "cnumpy\nndarray\nq\x04K\0\x85U\x01"s + "b\x87Rq\x05(K\x01K\x02M\0\x0c\x86"s +
               "cnumpy\ndtype\nq\x06U\x02u1K\0K\x01\x87Rq\x07(K\x03U\x01|NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK\0tb\x89T\0\x18\0\0"s +
               makeCifarPixels() + "tbU\x06labelsq\x08]q\t(K\x06K\teU\x0b" + "batch_labelq\nU\x01" + "bu.";
    }

private slots:
    void matrixValuesAreIndependentOfFileFormat() {
        const MatrixX<float> floatValues = makeRandomMatrix(70, 45).cast<float>();
        const Matrix values = floatValues.cast<double>(), transposed = values.transpose();
        std::string lines;
        for (Index i = 0; i < values.rows(); ++i)
            lines += formatSettingValue(toStdVector(values.row(i))) + '\n';
        const std::string rowMajorNpy =
            makeNpyBytes("<f8", false, "70, 5, 9", viewAsBytes(std::span(transposed.data(), transposed.size())));
        const auto makeLayerNpy = [&](Index firstColumn, Index columnCount) {
            return makeNpyBytes("<f4", true, concat("70, ", columnCount),
                                viewAsBytes(std::span(&floatValues(0, firstColumn), 70 * columnCount)));
        };
        const Path layersPath =
            directory_.write("b.npz", makeZipBytes({{"w.npy", makeLayerNpy(0, 20)}, {"b.npy", makeLayerNpy(20, 25)}}));
        for (const MatrixFile& file :
             {openMatrix(directory_.write("a.npy", rowMajorNpy)),
              openMatrix(directory_.writeGzipped("a.npy.gz", rowMajorNpy)),
              openMatrix(directory_.write("a.txt", lines)), openMatrix(directory_.write("b.npy", makeLayerNpy(0, 45))),
              openMatrix(directory_.write("a.npz", makeZipBytes({{"arr_0.npy", rowMajorNpy}}))),
              openMatrix(layersPath, {{"data.arrays", StringList{"w", "b"}}})}) {
            QVERIFY(readFullMatrix(file) == values);
            QVERIFY(file.values->readBlock({3, 40}, {7, 35}) == values.block(3, 7, 40, 35));
        }
    }

    void npzWithMultipleArraysRequiresArraysKey() {
        const std::vector<double> values{1, 2, 3, 4};
        const std::string npy = makeNpyBytes("<f8", false, "2, 2", viewAsBytes(std::span(values)));
        const Path path = directory_.write("multiple.npz", makeZipBytes({{"w.npy", npy}, {"b.npy", npy}}));
        const Diagnostic error = catchInputError([&] { openMatrix(path); });
        QCOMPARE(error.code, DiagnosticCode::MissingSetting);
        VERIFY_CONTAINS(error.message, "data.arrays");
    }

    void nonFiniteElementErrorNamesRowAndColumn() {
        const std::vector<double> values{1, 2, notANumber, 4};
        const Path path = directory_.write("c.npy", makeNpyBytes("<f8", false, "2, 2", viewAsBytes(std::span(values))));
        const Diagnostic error = catchInputError([&] { readFullMatrix(openMatrix(path)); });
        QCOMPARE(error.code, DiagnosticCode::InvalidData);
        VERIFY_CONTAINS(error.message, "row 2, column 1");
    }

    void textMatrixExcludesHeadersAndLabels_data() {
        QTest::addColumn<std::string>("lines");
        QTest::addColumn<Settings>("settings");
        const auto addCase = [](const char* name, const std::string& lines, const Settings& settings = {}) {
            QTest::newRow(name) << lines << settings;
        };
        addCase("consecutive integers in the first row", "0 1\n1 0\n1 1\n2 1\n");
        addCase("pandas", ",0,1\n0,0,1\n2,1,0\n3,1,1\n7,2,1\n");
        addCase("identifier column", "id;w;b\n5;0;1\n6;1;0\n8;1;1\n9;2;1\n");
        addCase("row number column", "example,w,b\n1,0,1\n2,1,0\n3,1,1\n4,2,1\n");
        addCase("text row labels", "a,0,1\nb,1,0\nc,1,1\nd,2,1\n");
        addCase("explicit numeric header", "1 1\n0 1\n1 0\n1 1\n2 1\n", {{"data.header_line", 1.0}});
        addCase("ignored class column", "w,b,class\n0,1,x\n1,0,y\n1,1,x\n2,1,y\n",
                {{"data.ignore", StringList{"class"}}});
    }

    void textMatrixExcludesHeadersAndLabels() {
        QFETCH(std::string, lines);
        QFETCH(Settings, settings);
        const MatrixFile file = openMatrix(directory_.write("g.txt", lines), settings);
        QCOMPARE(toStdVector(readFullMatrix(file)), (std::vector<double>{0, 1, 1, 2, 1, 0, 1, 1}));
        VERIFY_CONTAINS(file.warnings.at(0).message, "4 rows of 2 numbers");
    }

    void lexicographicCheckpointOrderIsRejected_data() {
        addCases<StringList, bool>({{{"step10", "step100", "step5"}, true},
                                    {{"step100.txt", "step10.txt"}, true}, // Locale collation sorts in this order.
                                    {{"10/g", "9/g"}, true},
                                    {{"step5", "step10", "step100"}, false},
                                    {{"loss0.9", "loss0.85", "loss0.8"}, false}});
    }
    void lexicographicCheckpointOrderIsRejected() {
        const auto [names, isRejected] = getCurrentCase<StringList, bool>();
        ModelFiles files{.losses = {9}};
        for (const std::string& name : names) {
            files.paths.push_back(directory_.write(name, "1 0\n1 1\n1 3\n"));
            files.losses.push_back(files.losses.back() / 2);
        }
        QCOMPARE(catchInputError([&] { measureModel(files); }).code == DiagnosticCode::InvalidValue, isRejected);
    }

    void idxImagesAreNormalizedAndResized() {
        directory_.writeGzipped("mnist/train-images-idx3-ubyte.gz", images_);
        directory_.writeGzipped("mnist/train-labels-idx1-ubyte.gz", labels_);
        const std::string dataJson = concat("'source': 'idx', 'path': '", (directory_ / "mnist").string(), '\'');
        QVERIFY(makeDataset(dataJson).x.train.row(0).isApprox(Eigen::RowVector4d(0, 0.2, 0.4, 0.6)));
        QCOMPARE(makeDataset(dataJson).y.train.cols(), 3);
        QCOMPARE(makeDataset(dataJson + ", 'resize': 1, 'classes': [2, 5]").x.train(0, 0), 0.3);
    }

    void cifarImagesAreConvertedToGrayscaleOnRequest() {
        std::string batch;
        for (const char label : {3, 5, 3, 9})
            batch += label + std::string(1024, '\xff') + std::string(2048, '\0');
        const std::string dataJson = concat("'source': 'cifar', 'classes': [3, 5], 'path': '",
                                            directory_.write("red.bin", batch).string(), '\'');
        QVERIFY(makeDataset(dataJson + ", 'grayscale': true, 'resize': 8")
                    .x.train.isApprox(Matrix::Constant(2, 64, 0.299)));
        QCOMPARE(makeDataset(dataJson).x.train.row(0).sum(), 1024.0);
    }

    void oversizedIdxHeaderIsRejected() {
        const Path path =
            directory_.write("huge-images-idx3", std::string("\0\0\x08\x03", 4) + std::string(12, '\x7f'));
        const Diagnostic error =
            catchInputError([&] { makeDataset("'source': 'idx', 'path': '" + path.string() + "'"); });
        QCOMPARE(error.code, DiagnosticCode::LimitExceeded);
        VERIFY_CONTAINS(error.message, "huge-images-idx3");
    }

    void mnistIsFoundInCommonDirectoryLayouts_data() {
        // The first case is the directory layout of torchvision.
        addCases<std::string, std::string, std::string>(
            {{"MNIST/raw/train-images-idx3-ubyte", "MNIST/raw/train-labels-idx1-ubyte", ""},
             {"train-images-idx3-ubyte/train-images-idx3-ubyte", "train-labels-idx1-ubyte/train-labels-idx1-ubyte", ""},
             {"train-images.idx3-ubyte", "train-labels.idx1-ubyte.gz", ""},
             {"t10k-images-idx3-ubyte", "t10k-labels-idx1-ubyte", "no training images"}});
    }
    void mnistIsFoundInCommonDirectoryLayouts() {
        const auto [imagesPath, labelsPath, expectedWarning] = getCurrentCase<std::string, std::string, std::string>();
        const TemporaryDirectory directory;
        directory.write(imagesPath, images_);
        const Diagnostic error = catchInputError([&] { readIdx(directory / "", {}); });
        QCOMPARE(error.code, DiagnosticCode::IncompleteData);
        VERIFY_CONTAINS(error.message, "data.labels_path");
        directory.write(labelsPath, labels_);
        const ImageSet imageSet = readIdx(directory / "", {});
        QCOMPARE(imageSet.labels, (std::vector<std::uint8_t>{1, 2, 5, 2}));
        QCOMPARE(imageSet.warnings.empty(), expectedWarning.empty());
        VERIFY_CONTAINS(joinStrings(formatWarnings(imageSet.warnings), ""), expectedWarning);
    }

    void kerasMnistNpzIsLoaded() {
        const TemporaryDirectory directory;
        const std::string pixels = std::string(784, '\x10') + std::string(784, '\xf0');
        directory.write("datasets/mnist.npz",
                        makeZipBytes({{"x_train.npy", makeNpyBytes("|u1", false, "2, 28, 28", pixels)},
                                      {"y_train.npy", makeNpyBytes("|u1", false, "2,", "\x07\x01")}}));
        const ImageSet imageSet = readIdx(directory / "", {});
        QCOMPARE(imageSet.pixels, pixels);
        QCOMPARE(imageSet.labels, (std::vector<std::uint8_t>{7, 1}));
    }

    void incompleteCifarPythonDatasetLoadsWithWarning() {
        const TemporaryDirectory directory;
        directory.write("cifar-10-batches-py/data_batch_1", makePickledCifarBatch());
        directory.write("cifar-10-batches-py/data_batch_4", makePickledCifarBatch());
        const ImageSet imageSet = readCifar(directory / "");
        QCOMPARE(imageSet.labels, (std::vector<std::uint8_t>{6, 9, 6, 9}));
        QVERIFY(imageSet.pixels == makeCifarPixels() + makeCifarPixels());
        QCOMPARE(imageSet.warnings.at(0).code, DiagnosticCode::IncompleteData);
        VERIFY_CONTAINS(imageSet.warnings.at(0).message, "missing data_batch_2, data_batch_3, data_batch_5");
    }

    void truncatedCifarPythonBatchIsRejected() {
        const Path path = directory_.write("short", makePickledCifarBatch().substr(0, 4000));
        QCOMPARE(catchInputError([&] { readCifar(path); }).code, DiagnosticCode::MalformedFile);
    }
};

const bool arraysRegistered = registerSuite<ArraysTest>();

} // namespace gac::test

#include "arrays_test.moc"
