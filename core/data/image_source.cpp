#include "core/base/format.h"
#include "core/data/row_pool.h"
#include "core/io/image/image_files.h"

namespace gac {
namespace keys {
constexpr SettingKey<Path> labelsPath{"data.labels_path"};
constexpr SettingKey<std::vector<double>> classes{"data.classes"};
constexpr SettingKey<Index> resize{"data.resize"};
constexpr SettingKey<bool> grayscale{"data.grayscale"};
} // namespace keys

namespace {

/// Returns the `outputSize` × `inputSize` matrix of bilinear interpolation weights, evaluated at pixel centers.
Matrix computeResizeWeights(Index inputSize, Index outputSize) {
    return Matrix::NullaryExpr(outputSize, inputSize, [&](Index i, Index j) {
        const double center =
            std::clamp((double(i) + 0.5) * double(inputSize) / double(outputSize) - 0.5, 0.0, double(inputSize - 1));
        return std::max(0.0, 1 - std::abs(center - double(j)));
    });
}

/// A source of labeled images. Pixels are stored as bytes until they are sampled, because MNIST would take 380 MB as
/// doubles.
class ImageSource : public RowPool {
public:
    ImageSource(ImageSet images, const Settings& settings) : images_(std::move(images)) {
        const std::set<double> availableLabels(images_.labels.begin(), images_.labels.end());
        const std::vector<double> requestedLabels = settings.getValueOr(keys::classes);
        const std::set<double> classes =
            requestedLabels.empty() ? availableLabels : std::set(requestedLabels.begin(), requestedLabels.end());
        for (const double label : classes)
            if (!availableLabels.contains(label))
                throw InputError(
                    DiagnosticCode::InvalidValue,
                    formatText("data.classes must be a subset of the image labels {}, got {}",
                               formatSettingValue(std::vector<double>(availableLabels.begin(), availableLabels.end())),
                               label));
        if (classes.size() < 2)
            throw InputError(DiagnosticCode::InvalidValue,
                             formatText("data.classes must select at least 2 classes, got {}", classes.size()));

        std::vector<double> classIndices;
        for (Index imageIndex = 0; imageIndex < std::ssize(images_.labels); ++imageIndex) {
            if (const auto found = classes.find(images_.labels[imageIndex]); found != classes.end()) {
                selectedIndices_.push_back(imageIndex);
                classIndices.push_back(double(std::distance(classes.begin(), found)));
            }
        }
        responses_ = toEigenVector(classIndices);
        classCount_ = std::ssize(classes);
        for (const double label : classes)
            names.classes.push_back(formatNumber(label));
        summary =
            formatText("Read {}: {} of {} × {} pixels, classification into {} classes.", settings[keys::path],
                       formatCount(std::ssize(selectedIndices_), "image"), images_.height, images_.width, classCount_);
        warnings = images_.warnings;
        configureSplit(settings, {});
        memoryReservation.emplace(double(images_.pixels.size()));
        fingerprint =
            formatHex(computeStableHash(images_.pixels, computeStableHash(viewAsBytes(std::span(images_.labels)))));
    }

private:
    Index getChannelCount(const Settings& settings) const {
        return settings.getValueOr(keys::grayscale, false) ? 1 : images_.channels;
    }

    Index getFeatureCount(const Settings& settings) const override {
        const Index sideLength = settings.getValueOr(keys::resize);
        return getChannelCount(settings) * (sideLength > 0 ? sideLength * sideLength : images_.height * images_.width);
    }

    RowMajorMatrix getFeatureRows(std::span<const Index> rows, const Settings& settings) const override {
        using Bytes = Eigen::Matrix<std::uint8_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
        const Index sideLength = settings.getValueOr(keys::resize);
        const Matrix rowWeights = computeResizeWeights(images_.height, sideLength),
                     columnWeights = computeResizeWeights(images_.width, sideLength);
        const Index channelCount = getChannelCount(settings), pixelCount = images_.height * images_.width;
        RowMajorMatrix result(rows.size(), getFeatureCount(settings)), plane;
        const Index planeSize = result.cols() / channelCount;
        for (Index i = 0; i < result.rows(); ++i) {
            const auto getChannel = [&](Index c) {
                const char& firstPixel =
                    images_.pixels[(selectedIndices_[rows[i]] * images_.channels + c) * pixelCount];
                const auto* pixels = reinterpret_cast<const std::uint8_t*>(&firstPixel);
                return Bytes::Map(pixels, images_.height, images_.width).cast<double>() / 255;
            };
            // The grayscale weights are the luma coefficients of ITU-R BT.601.
            for (Index c = 0; c < channelCount; ++c) {
                if (channelCount < images_.channels)
                    plane = 0.299 * getChannel(0) + 0.587 * getChannel(1) + 0.114 * getChannel(2);
                else
                    plane = getChannel(c);
                if (sideLength > 0)
                    plane = RowMajorMatrix(rowWeights * plane * columnWeights.transpose());
                result.row(i).segment(c * planeSize, planeSize) = Eigen::RowVectorXd::Map(plane.data(), planeSize);
            }
        }
        return result;
    }

    ImageSet images_;
    std::vector<Index> selectedIndices_;
};

Parameters makeImageParameters(std::string pathHelp, Parameter extraParameter) {
    return addCommonParameters({{.key = keys::path, .label = "Images", .help = std::move(pathHelp)},
                                std::move(extraParameter),
                                {.key = keys::classes,
                                 .label = "Classes",
                                 .unsetDescription = "all",
                                 .domain = {0, 255},
                                 .help = "The class labels to include."},
                                {.key = keys::resize,
                                 .label = "Resize",
                                 .unsetDescription = "full size",
                                 .domain = {1, 1024},
                                 .slider = {2, 32},
                                 .help = "The side length in pixels to resize the images to, by bilinear "
                                         "interpolation at pixel centers without antialiasing.",
                                 .affectsDataShape = true}},
                               false, RowPool::defaultRowCountDescription);
}

bool isCifarPath(const Path& path) {
    if (std::error_code error; !std::filesystem::is_directory(path, error))
        return toLowerCase(path.filename().string()).ends_with(".bin") || isCifarBatch(path);
    const auto isBatchOrArchive = [](const Path& file) {
        return isCifarBatch(file) || file.filename().string().starts_with("cifar-10");
    };
    return !findMatchingFiles(path, isBatchOrArchive).empty() && findIdxImageFiles(path).empty();
}

/// Returns whether `path` is an MNIST-format file or a directory without CIFAR data. A directory without MNIST files is
/// accepted so that readIdx() can report which files are missing.
bool isIdxPath(const Path& path) {
    if (std::error_code error; std::filesystem::is_directory(path, error))
        return !isCifarPath(path);
    const std::string name = toLowerCase(path.filename().string());
    return name.find("idx3") != std::string::npos || name == "mnist.npz";
}

} // namespace

extern const SourceKind idxSource{
    .key = "idx",
    .label = "MNIST-format images",
    .help = "Images and labels in MNIST's IDX format, plain or gzipped. Pixels are divided by 255.",
    .parameters =
        makeImageParameters("The image file, or a directory with the standard MNIST file names or Keras's mnist.npz.",
                            {.key = keys::labelsPath,
                             .label = "Labels",
                             .unsetDescription = "found in the image directory",
                             .help = "The label file.",
                             .isAdvanced = true}),
    .open = [](const Settings& settings, const ProgressCallback&) -> std::shared_ptr<const DataSource> {
        return std::make_shared<ImageSource>(readIdx(settings[keys::path], settings.getValueOr(keys::labelsPath)),
                                             settings);
    },
    .recognizesPath = isIdxPath,
};

extern const SourceKind cifarSource{
    .key = "cifar",
    .label = "CIFAR-10 images",
    .help = "CIFAR-10's binary or Python version. Pixels are divided by 255. Cats are class 3 and dogs class 5.",
    .parameters = makeImageParameters("One batch file, or a directory with data_batch_1 and the other batch files.",
                                      {.key = keys::grayscale,
                                       .label = "Grayscale",
                                       .defaultValue = false,
                                       .help = "Convert to grayscale as 0.299 R + 0.587 G + 0.114 B."}),
    .open = [](const Settings& settings, const ProgressCallback&) -> std::shared_ptr<const DataSource> {
        return std::make_shared<ImageSource>(readCifar(settings[keys::path]), settings);
    },
    .recognizesPath = isCifarPath,
};

} // namespace gac
