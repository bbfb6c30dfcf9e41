#include "core/io/file/file_kind.h"

#include "core/base/format.h"
#include "core/io/file/zip_file.h"
#include "core/io/keys.h"

#include <QRegularExpression>

namespace gac {
namespace {

struct UnsupportedFormat {
    std::string_view signature, errorMessage;
};

constexpr std::string_view unsupportedSpreadsheetMessage =
    "the spreadsheet formats .xls, .xlsb, .ods and encrypted .xlsx are not supported; save the file as .xlsx without a "
    "password, or as CSV";
constexpr std::string_view unsupportedMatMessage =
    "MAT files are not supported; convert the file with writematrix([X y], \"table.csv\") in MATLAB, "
    "or with scipy.io.loadmat and numpy.savez";
constexpr std::string_view unsupportedPickleMessage =
    "Python pickle files are not supported; load the file and save the arrays with numpy.savez";
constexpr std::string_view unsupportedArchiveMessage =
    "tar, bzip2, xz and zstd files are not supported; extract the file first (only gzip is read directly)";

constexpr auto unsupportedFormatsBySignature = std::to_array<UnsupportedFormat>({
    {"PAR1", "Parquet files are not supported; convert the file with pandas.read_parquet(F).to_csv(\"table.csv\", "
             "index=False)"},
    {"ARROW1", "Feather files are not supported; convert the file with pandas.read_feather(F).to_csv(\"table.csv\", "
               "index=False)"},
    {"MATLAB 5.0 MAT", unsupportedMatMessage},
    {"MATLAB 7.3 MAT", unsupportedMatMessage},
    {"\x89HDF", "HDF5 files are not supported; convert the arrays with h5py and numpy.savez"},
    {"\xd0\xcf\x11\xe0", unsupportedSpreadsheetMessage},
    {"\x80\x02", unsupportedPickleMessage},
    {"\x80\x04", unsupportedPickleMessage},
    {"\x80\x05", unsupportedPickleMessage},
    {"BZh91AY", unsupportedArchiveMessage},
    {"\xfd\x37zXZ", unsupportedArchiveMessage},
    {"\x28\xb5\x2f\xfd", unsupportedArchiveMessage},
});

constexpr auto unsupportedFormatsByZipMember = std::to_array<UnsupportedFormat>({

    {"workbook.bin", unsupportedSpreadsheetMessage},
    {"content.xml", unsupportedSpreadsheetMessage},
    {"data.pkl",
     "PyTorch files are not supported; load the file and save the tensor with numpy.save(F, tensor.float().numpy())"},
});

FileKind identifyZipArchive(const InputFile& file, const Path& path) {
    const StringList members = ZipFile(path).listMembers();
    if (std::ranges::any_of(members, [](const std::string& name) { return name.ends_with("workbook.xml"); }))
        return FileKind::Workbook;
    for (const std::string& member : members)
        for (const auto& [name, errorMessage] : unsupportedFormatsByZipMember)
            if (member.ends_with(name))
                file.throwInputError(DiagnosticCode::UnsupportedFormat, std::string(errorMessage));
    if (members.empty() ||
        !std::ranges::all_of(members, [](const std::string& name) { return name.ends_with(".npy"); }))
        file.throwInputError(
            DiagnosticCode::UnsupportedFormat,
            formatText(
                "a zip archive must be an .xlsx workbook or have only .npy members, got {}; extract the file first",
                members.empty() ? "no members" : formatQuotedList(members)));
    return FileKind::Npz;
}

/// Returns whether `filePrefix` is in libsvm format: a label followed only by INDEX:VALUE pairs. A single pair must
/// have a fractional value, to distinguish it from a time of day such as 9:30.
bool isLibsvm(std::string_view filePrefix) {
    if (filePrefix.find(':') == std::string_view::npos)
        return false;
    static const QRegularExpression rowPattern(
        R"(^[-+\d.,eE]+( qid:\d+)?(([ \t]+\d+:[-+\d.eE]+){2,}|[ \t]+\d+:-?\d\.\d+)([ \t]*(#|\r?$)|.{0,30}\z))",
        QRegularExpression::MultilineOption);
    static const QRegularExpression firstRowPattern(R"(\A\s*([-+\d.]|#))");
    const QString lines = QString::fromLatin1(filePrefix.data(), qsizetype(filePrefix.size()));
    return firstRowPattern.match(lines).hasMatch() && rowPattern.match(lines).hasMatch();
}

} // namespace

FileKind detectFileKind(const Path& path) {
    constexpr std::size_t tarSignatureOffset = 257;
    InputFile file(path);
    const std::string filePrefix = file.read(1024);
    if (filePrefix.starts_with("\x93NUMPY"))
        return FileKind::Npy;
    if (filePrefix.starts_with("PK\3\4"))
        return identifyZipArchive(file, path);
    for (const auto& [signature, errorMessage] : unsupportedFormatsBySignature)
        if (filePrefix.starts_with(signature))
            file.throwInputError(DiagnosticCode::UnsupportedFormat, std::string(errorMessage));
    if (filePrefix.find("ustar") == tarSignatureOffset && filePrefix.find('\0') < tarSignatureOffset)
        file.throwInputError(DiagnosticCode::UnsupportedFormat, std::string(unsupportedArchiveMessage));
    if (isLibsvm(filePrefix))
        file.throwInputError(DiagnosticCode::UnsupportedFormat,
                             "the libsvm format is not supported; convert the file with X, y = "
                             "sklearn.datasets.load_svmlight_file(F) and "
                             "numpy.savez(\"table.npz\", X=X.toarray(), y=y)");
    return FileKind::Text;
}

Diagnostics diagnoseInapplicableKeys(FileKind kind, const Settings& settings) {
    Diagnostics warnings;
    const auto warnIfInapplicable = [&](bool isApplicable, AnyKey key, const char* applicableFormats) {
        if (!isApplicable && settings.hasKey(key))
            warnings.push_back({DiagnosticCode::KeyWithoutEffect,
                                formatText("{} = {} has no effect: it applies only to {}", key, settings.getText(key),
                                           applicableFormats),
                                "", key});
    };
    warnIfInapplicable(kind == FileKind::Text, keys::separator, "text files");
    for (const AnyKey key : std::to_array<AnyKey>({keys::headerLine, keys::firstLine, keys::lastLine, keys::skipLines}))
        warnIfInapplicable(isLineBased(kind), key, "text files and workbooks");
    warnIfInapplicable(kind == FileKind::Workbook, keys::sheet, "workbooks");
    warnIfInapplicable(kind == FileKind::Npz, keys::arrays, "NPZ files");
    return warnings;
}

} // namespace gac
