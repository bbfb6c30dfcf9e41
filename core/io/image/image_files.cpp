#include "core/io/image/image_files.h"

#include "core/base/error.h"
#include "core/base/format.h"
#include "core/io/array/array_file.h"
#include "core/params/settings.h"
#include "core/platform/resource_limits.h"

#include <QByteArray>
#include <QRegularExpression>
#include <QtEndian>

namespace gac {
namespace {

struct IdxArray {
    std::vector<std::size_t> shape;
    std::string bytes;
};

IdxArray readIdxArray(const Path& path, char dimensionCount) {
    InputFile file(path);
    const std::size_t headerSize = 4 + 4 * std::size_t(dimensionCount);
    const std::string header = file.read(headerSize);
    if (header.size() < headerSize || !header.starts_with(std::string{0, 0, 8, dimensionCount}))
        file.throwInputError(DiagnosticCode::MalformedFile,
                             formatText("invalid header for an IDX file of {}: expected the magic number 0x0000080{} "
                                        "in a header of {} bytes, got 0x{} in {} bytes",
                                        dimensionCount == 1 ? "labels" : "images", int(dimensionCount), headerSize,
                                        QByteArray::fromStdString(header.substr(0, 4)).toHex().toStdString(),
                                        header.size()));
    IdxArray array;
    double byteCount = 1;
    for (std::size_t offset = 4; offset < headerSize; offset += 4)
        byteCount *= double(array.shape.emplace_back(qFromBigEndian<quint32>(&header[offset])));
    if (byteCount == 0)
        file.throwInputError(
            DiagnosticCode::MalformedFile,
            formatText("the IDX header declares the shape ({}), but every dimension must be at least 1",
                       formatSettingValue(std::vector<double>(array.shape.begin(), array.shape.end()))));
    if (byteCount > getFreeBytes() / 2)
        file.throwInputError(DiagnosticCode::LimitExceeded,
                             formatText("the IDX header declares {}, which exceeds the memory limit of {}",
                                        formatByteCount(byteCount), formatByteCount(getFreeBytes() / 2)));
    array.bytes = file.read(std::size_t(byteCount));
    if (double(array.bytes.size()) < byteCount)
        file.throwInputError(DiagnosticCode::MalformedFile,
                             formatText("the file is truncated: the IDX header declares {} bytes, got {}", byteCount,
                                        array.bytes.size()));
    if (!file.read(1).empty())
        file.throwInputError(
            DiagnosticCode::MalformedFile,
            formatText("unexpected data after the {} bytes that the IDX header declares; the file must end there",
                       byteCount));
    return array;
}

Path selectIdxImageFile(const Path& directory) {
    const std::vector<Path> paths = findIdxImageFiles(directory);
    if (paths.empty())
        throw InputError(DiagnosticCode::IncompleteData,
                         formatText("{}: the directory contains neither train-images-idx3-ubyte (plain or gzipped) nor "
                                    "mnist.npz; one of them is required",
                                    directory));
    if (paths.front().parent_path() != paths.back().parent_path())
        throw InputError(
            DiagnosticCode::InvalidValue,
            formatText(
                "{} contains multiple datasets, but data.path must select exactly 1; choose one, such as {} or {}",
                directory.string(), paths.front().parent_path().string(), paths.back().parent_path().string()));
    return paths.front();
}

std::string makeLabelsFileName(std::string name) {
    for (const auto& [from, to] : {std::pair<std::string, std::string>{"images", "labels"}, {"idx3", "idx1"}})
        if (const auto offset = name.find(from); offset != std::string::npos)
            name.replace(offset, from.size(), to);
    return name;
}

/// Returns the labels file that corresponds to `imagesPath`. Either file may be gzipped, and Kaggle stores each file in
/// a directory named after it.
Path findLabelsFile(const Path& imagesPath) {
    const std::string name = makeLabelsFileName(imagesPath.filename().string());
    if (name == imagesPath.filename())
        throw InputError(DiagnosticCode::MissingSetting,
                         formatText("data.labels_path must be set, because it cannot be inferred from the file name {}",
                                    quoteText(name)));
    const Path directory = imagesPath.parent_path(),
               siblingDirectory = directory.parent_path() / makeLabelsFileName(directory.filename().string());
    const std::string alternativeName = name.ends_with(".gz") ? name.substr(0, name.size() - 3) : name + ".gz";
    std::error_code errorCode;
    for (const Path& candidate : {directory / name, directory / alternativeName, siblingDirectory / name})
        if (std::filesystem::is_regular_file(candidate, errorCode))
            return candidate;
    throw InputError(
        DiagnosticCode::IncompleteData,
        formatText(
            "{}: the dataset is incomplete because the required labels file {} was not found; set data.labels_path",
            imagesPath.string(), name));
}

ImageSet readKerasMnist(const Path& path) {
    constexpr Index imageSideLength = 28, batchSize = 1000;
    const std::vector<NamedArray> arrays = openNpzArrays(path, {"x_train", "y_train"}, NonFinitePolicy::Reject);
    const BlockSource &pixels = *arrays[0].values, &labels = *arrays[1].values;
    if (pixels.cols() != imageSideLength * imageSideLength || labels.cols() != 1)
        throw InputError(DiagnosticCode::InvalidData,
                         formatText("{}: expected Keras's MNIST format, with 28 × 28 images and one label per image, "
                                    "got x_train of {} × {} and y_train of {} × {}; open the file as a table",
                                    path, pixels.rows(), pixels.cols(), labels.rows(), labels.cols()));
    if (const auto byteCount = double(pixels.rows() * pixels.cols()); byteCount > getFreeBytes() / 2)
        throw InputError(DiagnosticCode::InvalidData,
                         formatText("{}: x_train requires {}, which exceeds the memory limit of {}", path,
                                    formatByteCount(byteCount), formatByteCount(getFreeBytes() / 2)));
    ImageSet images{.height = imageSideLength, .width = imageSideLength};
    const auto clampToByte = [](double value) { return std::uint8_t(std::clamp(value, 0.0, 255.0)); };
    forEachBlock(pixels.rows(), batchSize, [&](IndexRange rowSpan) {
        const Matrix pixelBlock = pixels.readBlock(rowSpan, {0, pixels.cols()}).transpose(),
                     labelBlock = labels.readBlock(rowSpan, {0, 1});
        std::transform(pixelBlock.data(), pixelBlock.data() + pixelBlock.size(), std::back_inserter(images.pixels),
                       clampToByte);
        std::transform(labelBlock.data(), labelBlock.data() + labelBlock.size(), std::back_inserter(images.labels),
                       clampToByte);
    });
    return images;
}

} // namespace

std::vector<Path> findMatchingFiles(const Path& directory, const std::function<bool(const Path&)>& predicate) {
    // Limit the directory count per level to bound the search time in a large tree, such as a home directory.
    constexpr std::size_t maxDirectoriesPerLevel = 200;
    std::set<Path> paths, pendingDirectories{directory};
    for (int depth = 0; depth <= 3 && paths.empty(); ++depth) {
        for (const Path& currentDirectory : std::exchange(pendingDirectories, {})) {
            std::error_code errorCode;
            for (const auto& entry : std::filesystem::directory_iterator(currentDirectory, errorCode)) {
                throwIfCancelled();
                const bool isDirectory = entry.is_directory(errorCode);
                if (isDirectory && pendingDirectories.size() < maxDirectoriesPerLevel)
                    pendingDirectories.insert(entry.path());
                else if (!isDirectory && predicate(entry.path()))
                    paths.insert(entry.path());
            }
        }
    }
    return {paths.begin(), paths.end()};
}

std::vector<Path> findIdxImageFiles(const Path& directory) {
    for (const char* pattern :
         {R"(train-images[-.]idx3-ubyte(\.gz)?)", R"(mnist\.npz)", R"(t10k-images[-.]idx3-ubyte(\.gz)?)"}) {
        const QRegularExpression nameRegex(QRegularExpression::anchoredPattern(pattern));
        const auto matchesPattern = [&](const Path& file) {
            return nameRegex.match(QString::fromStdString(file.filename().string())).hasMatch();
        };
        if (std::vector<Path> paths = findMatchingFiles(directory, matchesPattern); !paths.empty())
            return paths;
    }
    return {};
}

bool isFashionMnist(const Path& path) {
    using Labels = std::array<char, 10>;
    constexpr Labels trainingLabels{9, 0, 0, 3, 0, 2, 7, 2, 5, 5}, testLabels{9, 2, 1, 1, 6, 1, 4, 6, 5, 7};
    try {
        std::error_code error;
        const Path file = std::filesystem::is_directory(path, error) ? selectIdxImageFile(path) : path;
        std::string labels;
        if (file.extension() == ".npz") {
            const auto array = openNpz(file, "y_train", NonFinitePolicy::Reject);
            const Matrix values = array->readBlock({0, std::min<Index>(array->rows(), Labels().size())}, {0, 1});
            for (const double value : values.reshaped())
                labels += char(std::clamp(value, 0.0, 127.0));
        } else {
            labels = readIdxArray(findLabelsFile(file), 1).bytes.substr(0, Labels().size());
        }
        return std::ranges::equal(labels, trainingLabels) || std::ranges::equal(labels, testLabels);
    } catch (const InputError&) { // Ignore the error here, because readIdx() reports it when the dataset is loaded.
        return false;
    }
}

ImageSet readIdx(const Path& imagesPath, Path labelsPath) {
    std::error_code errorCode;
    const Path file =
        std::filesystem::is_directory(imagesPath, errorCode) ? selectIdxImageFile(imagesPath) : imagesPath;
    if (file.extension() == ".npz")
        return readKerasMnist(file);
    IdxArray pixels = readIdxArray(file, 3);
    if (labelsPath.empty())
        labelsPath = findLabelsFile(file);
    const IdxArray labelArray = readIdxArray(labelsPath, 1);
    if (labelArray.shape[0] != pixels.shape[0])
        throw InputError(DiagnosticCode::InvalidData,
                         formatText("the label count must equal the image count, got {} in {} and {} in {}",
                                    labelArray.shape[0], labelsPath.string(), pixels.shape[0], file.string()));
    ImageSet imageSet{.height = Index(pixels.shape[1]),
                      .width = Index(pixels.shape[2]),
                      .pixels = std::move(pixels.bytes),
                      .labels = {labelArray.bytes.begin(), labelArray.bytes.end()}};
    if (file != imagesPath && file.filename().string().starts_with("t10k"))
        imageSet.warnings.push_back(
            {DiagnosticCode::IncompleteData,
             formatText("{} is incomplete: it has no training images, so the test images in {} are used",
                        imagesPath.string(), file.filename().string())});
    return imageSet;
}

} // namespace gac
