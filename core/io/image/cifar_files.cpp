#include "core/base/error.h"
#include "core/base/format.h"
#include "core/io/image/image_files.h"
#include "core/platform/resource_limits.h"

namespace gac {
namespace {

constexpr std::size_t cifarImageByteSize = 3 * 32 * 32;
constexpr int cifarBatchCount = 5;

void checkCifarMemory(const InputFile& file, std::size_t byteCount) {
    if (double(byteCount) > getFreeBytes() / 3)
        file.throwInputError(DiagnosticCode::LimitExceeded,
                             formatText("the CIFAR-10 images require at least {}, which exceeds the memory limit of {}",
                                        formatByteCount(double(byteCount)), formatByteCount(getFreeBytes() / 3)));
}

void appendBinaryBatch(InputFile& file, ImageSet& images) {
    for (std::string record = file.read(1 + cifarImageByteSize); !record.empty();
         record = file.read(1 + cifarImageByteSize)) {
        if (record.size() <= cifarImageByteSize)
            file.throwInputError(DiagnosticCode::MalformedFile,
                                 formatText("the file is truncated: a CIFAR-10 record must have {} bytes, got {}",
                                            1 + cifarImageByteSize, record.size()));
        if (std::uint8_t(record[0]) > 9)
            file.throwInputError(
                DiagnosticCode::MalformedFile,
                formatText("a CIFAR-10 label must be from 0 to 9, got {}", int(std::uint8_t(record[0]))));
        checkCifarMemory(file, images.pixels.size());
        images.labels.push_back(record[0]);
        images.pixels.append(record, 1);
    }
}

/// Appends a batch in CIFAR-10's Python format, a pickled dictionary, to `images`. The opcodes are scanned but never
/// executed: the labels are the one-byte integers after the key "labels", and the pixels are the longest string.
void appendPickledBatch(InputFile& file, ImageSet& images) {
    const auto readBytes = [&](std::size_t byteCount) {
        checkCifarMemory(file, images.pixels.size() + byteCount);
        std::string bytes = file.read(byteCount);
        if (bytes.size() < byteCount)
            file.throwInputError(DiagnosticCode::MalformedFile,
                                 formatText("the CIFAR-10 Python batch is truncated: expected {} more bytes, got {}",
                                            byteCount, bytes.size()));
        return bytes;
    };
    const auto readInteger = [&](std::size_t argumentSize) {
        std::size_t number = 0, shift = 0;
        for (const char byte : readBytes(argumentSize))
            number |= std::size_t(std::uint8_t(byte)) << 8 * shift++;
        return std::min<std::size_t>(number, 1ULL << 60);
    };
    struct OpcodeGroup {
        std::string_view codes;
        std::size_t argumentSize; ///< Byte size of the argument, or of a string's length prefix.
        bool isString;
    };
    constexpr auto opcodeGroups = std::to_array<OpcodeGroup>({{"(}])NRabestu\x85\x86\x87\x88\x89\x93\x94", 0, false},
                                                              {"Khq\x80", 1, false},
                                                              {"M", 2, false},
                                                              {"Jjr", 4, false},
                                                              {"\x95", 8, false},
                                                              {"CU\x8c", 1, true},
                                                              {"BTX", 4, true},
                                                              {"\x8e\x96", 8, true}});
    std::string key, pixels, labels;
    for (char code = readBytes(1)[0]; code != '.'; code = readBytes(1)[0]) {
        if (code == 'c') { // Skip the two arguments of the GLOBAL opcode: a module name line and a class name line.
            for (int lineCount = 0; lineCount < 2;)
                lineCount += readBytes(1) == "\n";
            continue;
        }
        const auto* opcodeGroup = std::ranges::find_if(
            opcodeGroups, [&](const OpcodeGroup& group) { return group.codes.find(code) != std::string_view::npos; });
        if (opcodeGroup == opcodeGroups.end())
            file.throwInputError(DiagnosticCode::MalformedFile,
                                 formatText("the file is not a CIFAR-10 Python batch: unexpected pickle opcode {}; a "
                                            "batch must contain only a dictionary of labels and pixel data",
                                            int(std::uint8_t(code))));
        const std::size_t number = readInteger(opcodeGroup->argumentSize);
        if (code == 'K' && key == "labels")
            labels += char(number);
        if (opcodeGroup->isString)
            key = readBytes(number);
        if (key.size() > std::max(pixels.size(), cifarImageByteSize - 1))
            pixels = std::exchange(key, {});
    }
    if (pixels.size() != labels.size() * cifarImageByteSize)
        file.throwInputError(
            DiagnosticCode::MalformedFile,
            formatText("a CIFAR-10 Python batch must have {} pixel bytes per label, got {} pixel bytes for {} labels",
                       cifarImageByteSize, pixels.size(), labels.size()));
    for (const char label : labels)
        if (std::uint8_t(label) > 9)
            file.throwInputError(DiagnosticCode::MalformedFile,
                                 formatText("a CIFAR-10 label must be from 0 to 9, got {}", int(std::uint8_t(label))));
    images.pixels += pixels;
    images.labels.insert(images.labels.end(), labels.begin(), labels.end());
}

void appendCifarBatch(const Path& path, ImageSet& images) {
    const std::size_t initialImageCount = images.labels.size();
    // A pickle starts with the byte 0x80, which is not a valid label in the binary format.
    const bool isPickle = InputFile(path).read(1) == "\x80";
    InputFile file(path);
    if (isPickle)
        appendPickledBatch(file, images);
    else
        appendBinaryBatch(file, images);
    if (images.labels.size() == initialImageCount)
        file.throwInputError(DiagnosticCode::MalformedFile, "a CIFAR-10 batch must contain at least 1 image, got 0");
}

[[noreturn]] void throwMissingBatchError(const Path& directory) {
    const auto archives = findMatchingFiles(directory, [](const Path& file) {
        return file.filename().string().starts_with("cifar-10") && file.extension() == ".gz";
    });
    throw InputError(
        DiagnosticCode::IncompleteData,
        formatText(
            "{}: CIFAR-10 requires the file data_batch_1 in binary or Python format, but the directory has none{}",
            directory.string(), archives.empty() ? "" : formatText("; extract {} first", archives[0])));
}

} // namespace

bool isCifarBatch(const Path& file) {
    const std::string stem = file.stem().string();
    return stem.starts_with("data_batch_") && stem.size() == 12 &&
           (!file.has_extension() || file.extension() == ".bin");
}

ImageSet readCifar(const Path& path) {
    ImageSet images{.height = 32, .width = 32, .channels = 3};
    std::error_code errorCode;
    if (!std::filesystem::is_directory(path, errorCode)) {
        if (path.string().ends_with(".tar.gz"))
            InputFile(path).throwInputError(DiagnosticCode::UnsupportedFormat,
                                            "expected a CIFAR-10 batch or directory, got a .tar.gz archive; extract it "
                                            "and set data.path to the extracted directory");
        appendCifarBatch(path, images);
        return images;
    }
    const std::vector<Path> batchPaths = findMatchingFiles(path, isCifarBatch);
    if (batchPaths.empty())
        throwMissingBatchError(path);
    StringList missingFileNames;
    for (int batchNumber = 1; batchNumber <= cifarBatchCount; ++batchNumber) {
        const Path file =
            batchPaths[0].parent_path() / concat("data_batch_", batchNumber, batchPaths[0].extension().string());
        if (std::ranges::count(batchPaths, file) > 0)
            appendCifarBatch(file, images);
        else
            missingFileNames.push_back(file.filename().string());
    }
    if (!missingFileNames.empty())
        images.warnings.push_back(
            {DiagnosticCode::IncompleteData,
             formatText("{} is incomplete: missing {}; CIFAR-10 requires {} training batches",
                        batchPaths[0].parent_path().string(), joinStrings(missingFileNames, ", "), cifarBatchCount)});
    return images;
}

} // namespace gac
