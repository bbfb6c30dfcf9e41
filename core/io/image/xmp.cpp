#include "core/io/image/xmp.h"

#include "core/base/text.h"

#include <QRegularExpression>
#include <QXmlStreamReader>
#include <QtEndian>
#include <zlib.h>

namespace gac {
namespace {

constexpr std::string_view gacXmpNamespace = "urn:gac-explorer:1";

std::string escapeXml(const std::string& value) {
    static const QRegularExpression invalidCharacters(R"([\x{fffe}\x{ffff}])");
    return QString::fromStdString(value)
        .remove(invalidCharacters)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .toStdString();
}

std::string encodeBigEndian(std::size_t number) {
    std::string bytes(4, '\0');
    qToBigEndian(quint32(number), bytes.data());
    return bytes;
}

/// Parses an SVG document or an XMP packet. Uses a full XML parser because image editors rename prefixes, move
/// namespace declarations and convert elements to attributes.
std::optional<ImageProvenance> parseProvenance(std::string_view document) {
    QXmlStreamReader xml(QByteArray::fromRawData(document.data(), qsizetype(document.size())));
    std::optional<ImageProvenance> provenance;
    std::string program;
    const auto readProperty = [&](QStringView uri, QStringView name, const auto& readValue) {
        // Match only the prefix of `uri`, because exiv2 appends a slash to the namespace.
        if (uri.startsWith(QString::fromUtf8(gacXmpNamespace)) && name == u"study")
            provenance = {.study = readValue().toStdString()};
        else if (uri == u"http://ns.adobe.com/xap/1.0/" && name == u"CreatorTool")
            program = readValue().toStdString();
    };
    while (!xml.atEnd()) {
        if (xml.readNext() != QXmlStreamReader::StartElement)
            continue;
        for (const QXmlStreamAttribute& attribute : xml.attributes())
            readProperty(attribute.namespaceUri(), attribute.name(), [&] { return attribute.value().toString(); });
        readProperty(xml.namespaceUri(), xml.name(),
                     [&] { return xml.readElementText(QXmlStreamReader::IncludeChildElements); });
    }
    if (provenance)
        provenance->program = program;
    return provenance;
}

} // namespace

std::string serializeXmp(const ImageProvenance& provenance) {
    return concat(
        R"(<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">)",
        R"(<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:gac=")", gacXmpNamespace, "\">",
        "<xmp:CreatorTool>", escapeXml(provenance.program), "</xmp:CreatorTool>", "<gac:study>",
        escapeXml(provenance.study), "</gac:study></rdf:Description></rdf:RDF></x:xmpmeta>");
}

std::optional<ImageProvenance> extractProvenance(std::string_view fileBytes) {
    if (auto provenance = parseProvenance(fileBytes))
        return provenance;
    // In a binary file, search for the packet's root element xmpmeta, with any namespace prefix. The search runs
    // backward because an incremental PDF update appends its metadata.
    const std::size_t nameOffset = fileBytes.rfind("xmpmeta", fileBytes.rfind(gacXmpNamespace));
    const std::size_t startOffset =
        nameOffset == std::string_view::npos ? nameOffset : fileBytes.rfind('<', nameOffset);
    if (startOffset == std::string_view::npos)
        return std::nullopt;
    return parseProvenance(fileBytes.substr(startOffset, fileBytes.find("xmpmeta>", nameOffset + 1) - startOffset));
}

std::string embedXmpInPng(std::string png, std::string_view xmp) {
    constexpr std::size_t headerSize = 33, typeSize = 4;
    const std::string chunk = concat("iTXtXML:com.adobe.xmp", std::string(5, '\0'), xmp);
    const uLong checksum = crc32_z(0, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size());
    return png.insert(headerSize, encodeBigEndian(chunk.size() - typeSize) + chunk + encodeBigEndian(checksum));
}

} // namespace gac
