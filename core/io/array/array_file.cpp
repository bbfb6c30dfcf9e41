#include "core/io/array/array_file.h"

#include "core/base/error.h"
#include "core/base/format.h"
#include "core/io/file/zip_file.h"

#include <QFile>
#include <QRegularExpression>
#include <bit>
#include <cassert>

namespace gac {
namespace {

struct ElementType {
    std::string_view code;
    Index byteSize;
    void (*convert)(const char* bytes, Eigen::Ref<Vector> output);
};

template <class T>
constexpr ElementType makeElementType(std::string_view code) {
    return {code, sizeof(T), [](const char* bytes, Eigen::Ref<Vector> output) {
                output = VectorX<T>::Map(reinterpret_cast<const T*>(bytes), output.size()).template cast<double>();
            }};
}

constexpr std::array elementTypes{
    makeElementType<double>("f8"),        makeElementType<float>("f4"),         makeElementType<Eigen::half>("f2"),
    makeElementType<std::int64_t>("i8"),  makeElementType<std::int32_t>("i4"),  makeElementType<std::int16_t>("i2"),
    makeElementType<std::int8_t>("i1"),   makeElementType<std::uint64_t>("u8"), makeElementType<std::uint32_t>("u4"),
    makeElementType<std::uint16_t>("u2"), makeElementType<std::uint8_t>("u1"),  makeElementType<std::uint8_t>("b1"),
};

struct ArrayLayout {
    Index rowCount = 0, columnCount = 1, dataOffset = 0;
    ElementType elementType = elementTypes[0];
    bool isColumnMajor = false, isByteSwapped = false;
    std::vector<Index> innerDimensions;
};

class ArrayFile : public BlockSource {
public:
    ArrayFile(std::string name, Path dataPath, const ArrayLayout& layout, NonFinitePolicy nonFinite)
        : BlockSource(layout.rowCount, layout.columnCount), name_(std::move(name)), dataPath_(std::move(dataPath)),
          layout_(layout), nonFinite_(nonFinite) {}

    ArrayFile(std::string name, std::unique_ptr<TemporaryFile> temporaryFile, const ArrayLayout& layout,
              NonFinitePolicy nonFinite)
        : ArrayFile(std::move(name), temporaryFile->flushAndGetPath(), layout, nonFinite) {
        temporaryFile_ = std::move(temporaryFile);
    }

    std::vector<InnerAxis> getInnerAxes() const override {
        std::vector<InnerAxis> axes;
        Index precedingSize = 1;
        for (const Index dimension : layout_.innerDimensions) {
            axes.push_back({dimension, layout_.isColumnMajor ? precedingSize : cols() / precedingSize / dimension});
            precedingSize *= dimension;
        }
        return axes.empty() ? BlockSource::getInnerAxes() : axes;
    }

    Matrix readBlock(IndexRange rows, IndexRange cols) const override {
        assert(rows.start >= 0 && rows.end() <= this->rows());
        assert(cols.start >= 0 && cols.end() <= this->cols());
        const auto [outerSpan, innerSpan] = layout_.isColumnMajor ? std::pair(cols, rows) : std::pair(rows, cols);
        const Index outerStride = layout_.isColumnMajor ? layout_.rowCount : layout_.columnCount,
                    elementSize = layout_.elementType.byteSize;
        const Index tileSize = 32, slicesPerRead = innerSpan.size == outerStride ? tileSize : 1;
        QFile file(dataPath_);
        const bool isOpen = file.open(QIODevice::ReadOnly | QIODevice::Unbuffered);
        Matrix block(rows.size, cols.size), stagingBuffer(innerSpan.size, tileSize);
        std::vector<char> bytes(stagingBuffer.size() * elementSize);
        forEachBlock(outerSpan.size, tileSize, [&](IndexRange tile) {
            for (Index sliceIndex = 0; sliceIndex < tile.size; sliceIndex += slicesPerRead) {
                const Index byteCount = std::min(slicesPerRead, tile.size - sliceIndex) * innerSpan.size * elementSize;
                if (!isOpen ||
                    !file.seek(layout_.dataOffset +
                               ((outerSpan.start + tile.start + sliceIndex) * outerStride + innerSpan.start) *
                                   elementSize) ||
                    file.read(&bytes[sliceIndex * innerSpan.size * elementSize], byteCount) != byteCount)
                    throw InputError(DiagnosticCode::DataChanged,
                                     formatText("{}: cannot read {} bytes of array data, because the file was modified "
                                                "or deleted after it was opened",
                                                name_, byteCount));
            }
            for (auto elementStart = bytes.begin(); layout_.isByteSwapped && elementStart != bytes.end();
                 elementStart += elementSize)
                std::reverse(elementStart, elementStart + elementSize);
            layout_.elementType.convert(bytes.data(), Vector::Map(stagingBuffer.data(), innerSpan.size * tile.size));
            if (layout_.isColumnMajor)
                block.middleCols(tile.start, tile.size) = stagingBuffer.leftCols(tile.size);
            else
                block.middleRows(tile.start, tile.size) = stagingBuffer.leftCols(tile.size).transpose();
        });
        if (Index i = 0, j = 0; nonFinite_ == NonFinitePolicy::Reject && std::isnan((block * 0.0).sum())) {
            block.array().isFinite().cast<int>().minCoeff(&i, &j);
            throw InputError(
                DiagnosticCode::InvalidData,
                formatText("{}: row {}, column {} is not a finite number, got {}; every array element must be finite",
                           name_, rows.start + i + 1, cols.start + j + 1,
                           std::isnan(block(i, j)) ? "NaN" : "infinity"));
        }
        return block;
    }

private:
    std::string name_;
    Path dataPath_;
    ArrayLayout layout_;
    NonFinitePolicy nonFinite_;
    std::unique_ptr<TemporaryFile> temporaryFile_;
};

struct NpyHeader {
    QString byteOrder, typeCode; ///< The parts of the dtype string; both are empty for a structured dtype.
    bool isColumnMajor;
    QString shape;
    QStringList dimensions;
    Index byteSize; ///< The header size in bytes, which is also the offset of the array data.
};

NpyHeader parseNpyHeader(ByteStream& file) {
    const std::string preamble = file.read(8);
    if (preamble.size() < 8)
        file.throwInputError(DiagnosticCode::MalformedFile,
                             formatText("the NPY header is truncated: expected 8 bytes, got {}", preamble.size()));
    if (preamble[6] < 1 || preamble[6] > 3)
        file.throwInputError(DiagnosticCode::MalformedFile,
                             formatText("the NPY version must be 1, 2 or 3, got {}", int(std::uint8_t(preamble[6]))));
    const std::string lengthBytes = file.read(preamble[6] == 1 ? 2 : 4);
    std::size_t headerLength = 0;
    for (std::size_t i = 0; i < lengthBytes.size(); ++i)
        headerLength |= std::size_t(std::uint8_t(lengthBytes[i])) << 8 * i;
    const QString header = QString::fromLatin1(file.read(std::min<std::size_t>(headerLength, 1 << 16)));
    const auto matchField = [&](const char* pattern) { return QRegularExpression(pattern).match(header); };
    const auto typeMatch = matchField(R"('descr':\s*'([<>|=])(\w+)')"),
               orderMatch = matchField(R"('fortran_order':\s*(True|False))"),
               shapeMatch = matchField(R"('shape':\s*\(([\d,\sL]*)\))");
    if (std::size_t(header.size()) != headerLength)
        file.throwInputError(
            DiagnosticCode::MalformedFile,
            formatText("the NPY header declares a length of {} bytes, but only {} could be read (the limit is 65536)",
                       headerLength, header.size()));
    if (!orderMatch.hasMatch() || !shapeMatch.hasMatch())
        file.throwInputError(DiagnosticCode::MalformedFile,
                             formatText("the NPY header must have a valid {} field, got {}",
                                        orderMatch.hasMatch() ? "shape" : "fortran_order",
                                        quoteText(header.toStdString())));
    return {typeMatch.captured(1),
            typeMatch.captured(2),
            orderMatch.captured(1) == "True",
            shapeMatch.captured(1),
            shapeMatch.captured(1).remove(' ').remove('L').split(',', Qt::SkipEmptyParts),
            Index(preamble.size() + lengthBytes.size() + headerLength)};
}

ArrayLayout readNpyLayout(ByteStream& file) {
    const NpyHeader header = parseNpyHeader(file);
    const auto* elementType = std::ranges::find(elementTypes, header.typeCode.toStdString(), &ElementType::code);
    if (elementType == elementTypes.end())
        file.throwInputError(
            DiagnosticCode::UnsupportedFormat,
            formatText("unsupported dtype {} ({}): the array must have a real numeric dtype; save the array as float32 "
                       "or float64",
                       header.typeCode.isEmpty() ? "in the NPY header" : quoteText(header.typeCode.toStdString()),
                       header.typeCode == "V2" ? "bfloat16 or raw bytes" : "not a real numeric type"));

    const QStringList& dimensions = header.dimensions;
    double rowCount = dimensions.value(0).toDouble(), columnCount = 1;
    std::vector<Index> innerDimensions;
    for (const QString& dimension : dimensions.mid(1)) {
        columnCount *= dimension.toDouble();
        innerDimensions.push_back(dimension.toLongLong());
    }
    if (!(rowCount > 0 && columnCount > 0 && rowCount * columnCount < 1e15))
        file.throwInputError(
            DiagnosticCode::InvalidData,
            formatText("the NPY header declares the shape {}, but the array must have at least 1 dimension and "
                       "between 1 and 1e15 elements",
                       quoteText(header.shape.toStdString())));
    const char nonNativeByteOrder = std::endian::native == std::endian::little ? '>' : '<';
    return {.rowCount = Index(rowCount),
            .columnCount = Index(columnCount),
            .dataOffset = header.byteSize,
            .elementType = *elementType,
            .isColumnMajor = header.isColumnMajor,
            .isByteSwapped = header.byteOrder == QChar(nonNativeByteOrder),
            .innerDimensions = innerDimensions};
}

Index computeArrayByteSize(const ArrayLayout& layout) {
    return layout.rowCount * layout.columnCount * layout.elementType.byteSize;
}

void checkArrayByteSize(const ByteStream& file, const ArrayLayout& layout, Index actualByteSize) {
    if (actualByteSize < computeArrayByteSize(layout))
        file.throwInputError(
            DiagnosticCode::MalformedFile,
            formatText("the array is truncated: the NPY header declares {} × {} elements in {} bytes, got {} bytes",
                       layout.rowCount, layout.columnCount, computeArrayByteSize(layout), actualByteSize));
    if (actualByteSize > computeArrayByteSize(layout))
        file.throwInputError(DiagnosticCode::MalformedFile,
                             formatText("unexpected data after the {} bytes that the NPY header declares, got at least "
                                        "{} bytes; save one array per file",
                                        computeArrayByteSize(layout), actualByteSize));
}

std::shared_ptr<const BlockSource> decompressNpy(ByteStream& file, NonFinitePolicy nonFinite) {
    ArrayLayout layout = readNpyLayout(file);
    auto temporaryFile = std::make_unique<TemporaryFile>();
    layout.dataOffset = 0;
    Index actualByteSize = 0;
    for (std::string chunk = file.read(1 << 20); !chunk.empty() && actualByteSize <= computeArrayByteSize(layout);
         chunk = file.read(1 << 20)) {
        temporaryFile->append(chunk);
        actualByteSize += std::ssize(chunk);
    }
    checkArrayByteSize(file, layout, actualByteSize);
    return std::make_shared<ArrayFile>(file.name(), std::move(temporaryFile), layout, nonFinite);
}

} // namespace

std::shared_ptr<const BlockSource> openNpy(const Path& path, NonFinitePolicy nonFinite) {
    InputFile file(path);
    if (file.isCompressed())
        return decompressNpy(file, nonFinite);
    const ArrayLayout layout = readNpyLayout(file);
    checkArrayByteSize(file, layout, Index(std::filesystem::file_size(file.seekablePath())) - layout.dataOffset);
    return std::make_shared<ArrayFile>(file.name(), file.seekablePath(), layout, nonFinite);
}

std::vector<ArrayInfo> listNpzArrays(const Path& path) {
    ZipFile zip(path);
    std::vector<ArrayInfo> arrays;
    for (const std::string& member : zip.listMembers()) {
        zip.openMember(member);
        const QStringList dimensions = parseNpyHeader(zip).dimensions;
        double elementCount = 1;
        for (const QString& dimension : dimensions)
            elementCount *= dimension.toDouble();
        if (!dimensions.empty() && elementCount > 0)
            arrays.push_back({member.substr(0, member.rfind(".npy")), dimensions[0].toDouble(), elementCount});
    }
    return arrays;
}

StringList listNpzArrayNames(const Path& path) {
    StringList names;
    std::ranges::transform(listNpzArrays(path), std::back_inserter(names), &ArrayInfo::name);
    return names;
}

std::shared_ptr<const BlockSource> openNpz(const Path& path, const std::string& arrayName, NonFinitePolicy nonFinite) {
    ZipFile zip(path);
    if (!zip.hasMember(arrayName + ".npy"))
        throw InputError(DiagnosticCode::UnknownName,
                         formatText("{} has no array named {}{}", path.string(), quoteText(arrayName),
                                    formatSuggestion(arrayName, listNpzArrayNames(path))));
    zip.openMember(arrayName + ".npy");
    return decompressNpy(zip, nonFinite);
}

std::vector<NamedArray> openNpzArrays(const Path& path, const StringList& names, NonFinitePolicy nonFinite) {
    std::vector<NamedArray> arrays;
    for (const std::string& name : names) {
        arrays.push_back({name, openNpz(path, name, nonFinite)});
        if (const Index rowCount = arrays.back().values->rows(); rowCount != arrays[0].values->rows())
            throw InputError(DiagnosticCode::InvalidData,
                             formatText("{}: the arrays must have equal row counts, got {} in {} and {} in {}",
                                        path.string(), rowCount, quoteText(name), arrays[0].values->rows(),
                                        quoteText(names[0])));
    }
    return arrays;
}

std::shared_ptr<const BlockSource> openTemporaryArray(std::unique_ptr<TemporaryFile> temporaryFile, Index rowCount,
                                                      Index columnCount, std::string name) {
    assert(temporaryFile != nullptr);
    return std::make_shared<ArrayFile>(std::move(name), std::move(temporaryFile),
                                       ArrayLayout{.rowCount = rowCount, .columnCount = columnCount},
                                       NonFinitePolicy::Allow);
}

} // namespace gac
