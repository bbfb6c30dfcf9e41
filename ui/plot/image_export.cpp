#include "ui/plot/image_export.h"

#include "core/base/format.h"
#include "core/io/file/output_file.h"
#include "core/io/image/xmp.h"
#include "ui/plot/renderer.h"

#include <QBuffer>
#include <QPdfWriter>
#include <QRegularExpression>
#include <QSvgGenerator>

namespace gac {
namespace {

constexpr const char* programWithVersion = "GAC Explorer " GAC_VERSION;

/// The figures of a page, with their layout and XMP metadata.
struct PreparedPage {
    explicit PreparedPage(const PageContent& content)
        : figures(content.figures), setup(content.page),
          layout(computePageLayout(setup, int(figures.size()), content.columnCount)),
          xmp(serializeXmp({programWithVersion, content.study})) {}

    const std::vector<Figure>& figures;
    const PageSetup& setup;
    PageLayout layout;
    std::string xmp;
};

void alignPanelRow(Renderer& renderer, std::span<const Figure> row, const PlotStyle& style) {
    QMarginsF maxMargins;
    for (const Figure& figure : row) {
        renderer.setFigure(figure, style);
        maxMargins = maxMargins | renderer.computeTextMargins();
    }
    renderer.setMinTextMargins(maxMargins);
}

void paintPage(QPaintDevice& device, double dotsPerMm, bool isVector, const PreparedPage& page) {
    const auto& [figures, setup, layout, xmp] = page;
    const PlotStyle style{.theme = {setup.dark}, .onPage = true, .dashed = !setup.solidLines};
    const QSizeF pageSize = QSizeF(layout.width, layout.height) / layout.mmPerUnit;
    const QSize panelSize(int(pageSize.width() / layout.columnCount), int(pageSize.height() / layout.rowCount));
    QCPPainter painter(&device);
    if (!painter.isActive())
        throw std::runtime_error(formatText("insufficient memory to render the image of {} × {} mm",
                                            std::round(layout.width), std::round(layout.height)));
    painter.setMode(QCPPainter::pmVectorized, isVector);
    painter.setMode(QCPPainter::pmNonCosmetic);
    painter.setRenderHint(QPainter::LosslessImageRendering);
    painter.scale(dotsPerMm * layout.mmPerUnit, dotsPerMm * layout.mmPerUnit);
    painter.fillRect(QRectF({}, pageSize), style.theme.getBackgroundColor());
    Renderer renderer;
    renderer.setAntialiasedElements(QCP::aeAll);
    renderer.setViewport({{}, panelSize});
    for (int i = 0; i < std::ssize(figures); ++i) {
        if (i % layout.columnCount == 0)
            alignPanelRow(renderer,
                          std::span(figures).subspan(i, std::min<Index>(layout.columnCount, std::ssize(figures) - i)),
                          style);
        renderer.setFigure(figures[i], style);
        painter.save();
        painter.translate(i % layout.columnCount * panelSize.width(), int(i / layout.columnCount) * panelSize.height());
        renderer.toPainter(&painter, panelSize.width(), panelSize.height());
        painter.restore();
    }
}

QSizeF getPageSize(const PreparedPage& page) {
    return {page.layout.width, page.layout.height};
}

QImage rasterizePage(const PreparedPage& page, double dotsPerMm) {
    QImage image((getPageSize(page) * dotsPerMm).toSize().expandedTo({1, 1}), QImage::Format_RGB32);
    image.fill(Theme{page.setup.dark}.getBackgroundColor());
    paintPage(image, dotsPerMm, false, page);
    image.setDotsPerMeterX(int(std::lround(1000 * dotsPerMm)));
    image.setDotsPerMeterY(image.dotsPerMeterX());
    return image;
}

void checkPixelCount(const PageSetup& page, const PageLayout& layout) {
    constexpr double maxPixelCount = 2e8;
    const double squareInches = layout.width * layout.height / (mmPerInch * mmPerInch);
    if (squareInches * page.dpi * page.dpi > maxPixelCount)
        throw InputError(DiagnosticCode::LimitExceeded,
                         formatText("a PNG of {} × {} mm can have at most {} dpi, got {}", std::round(layout.width),
                                    std::round(layout.height), std::floor(std::sqrt(maxPixelCount / squareInches)),
                                    page.dpi));
}

void writePdf(QBuffer& out, const PreparedPage& page) {
    QPdfWriter pdf(&out);
    pdf.setCreator(programWithVersion);
    pdf.setDocumentXmpMetadata(QByteArray::fromStdString(page.xmp));
    pdf.setPageSize(QPageSize(getPageSize(page), QPageSize::Millimeter, {}, QPageSize::ExactMatch));
    pdf.setPageMargins({});
    paintPage(pdf, pdf.resolution() / mmPerInch, true, page);
}

void writeSvg(QBuffer& out, const PreparedPage& page) {
    constexpr int dotsPerMm = 10; // QSvgGenerator requires an integer size in dots.
    QSvgGenerator svg;
    svg.setOutputDevice(&out);
    svg.setTitle(programWithVersion);
    svg.setDescription("");
    svg.setResolution(int(std::lround(dotsPerMm * mmPerInch)));
    svg.setSize((getPageSize(page) * dotsPerMm).toSize());
    svg.setViewBox(QRect({}, svg.size()));
    paintPage(svg, dotsPerMm, true, page);
    // Qt does not remove characters that are invalid in XML from user-supplied text.
    static const QRegularExpression invalidXmlCharacters(R"([\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}])");
    out.buffer() = QString::fromUtf8(out.data()).replace(invalidXmlCharacters, " ").toUtf8();
    // SVG files do not embed fonts, and Windows and macOS do not include `figureFontFamily`, so add a fallback font
    // with similar glyph widths.
    const QByteArray family = QByteArray("font-family=\"") + figureFontFamily;
    out.buffer().replace(family, family + ", Verdana, sans-serif");
    out.buffer().insert(out.data().lastIndexOf("</svg>"),
                        QByteArray::fromStdString("<metadata>" + page.xmp + "</metadata>\n"));
}

void writePng(QBuffer& out, const PreparedPage& page) {
    rasterizePage(page, page.setup.dpi / mmPerInch).save(&out, "PNG");
    out.buffer() = QByteArray::fromStdString(embedXmpInPng(out.data().toStdString(), page.xmp));
}

struct ImageExportFormat {
    std::string_view extension, label;
    void (*write)(QBuffer&, const PreparedPage&);
    void (*check)(const PageSetup&, const PageLayout&) = nullptr;
};

constexpr auto imageExportFormats = std::to_array<ImageExportFormat>({
    {".pdf", "PDF", writePdf},
    {".svg", "SVG", writeSvg},
    {".png", "PNG", writePng, checkPixelCount},
});

const ImageExportFormat& findImageExportFormat(const Path& path) {
    StringList extensions;
    for (const ImageExportFormat& format : imageExportFormats) {
        if (format.extension == toLowerCase(path.extension().string()))
            return format;
        extensions.emplace_back(format.extension);
    }
    throw InputError(DiagnosticCode::UnsupportedFormat,
                     formatText("{}: the image file extension must be {} or {}, got {}", path,
                                joinStrings({extensions.begin(), extensions.end() - 1}, ", "), extensions.back(),
                                quoteText(path.extension().string())));
}

} // namespace

QStringList getImageFileFilters() {
    QStringList filters;
    for (const ImageExportFormat& format : imageExportFormats)
        filters << QString::fromStdString(concat(format.label, " (*", format.extension, ')'));
    return filters;
}

void validateImageExport(int panelCount, const PageSetup& page, int columnCount, const Path& path) {
    const ImageExportFormat& format = findImageExportFormat(path);
    const PageLayout layout = computePageLayout(page, panelCount, columnCount);
    if (format.check)
        format.check(page, layout);
}

void saveImage(const PageContent& content, const Path& path) {
    validateImageExport(int(content.figures.size()), content.page, content.columnCount, path);
    QBuffer bytes;
    bytes.open(QIODevice::WriteOnly);
    findImageExportFormat(path).write(bytes, PreparedPage(content));
    writeFile(path, {bytes.data().constData(), std::size_t(bytes.data().size())});
}

QPixmap renderThumbnail(const Figure& figure, const Theme& theme, QSize size, double pixelRatio) {
    Renderer renderer;
    renderer.setFigure(figure, {.theme = theme, .isThumbnail = true, .zoom = figure.message.empty() ? 0.8 : 1});
    QPixmap pixmap = renderer.toPixmap(size.width(), size.height(), pixelRatio);
    pixmap.setDevicePixelRatio(pixelRatio);
    return pixmap;
}

QImage renderPageImage(const PageContent& content, QSize bounds) {
    const PreparedPage page(content);
    if (bounds.isValid())
        return rasterizePage(page, std::min(bounds.width() / page.layout.width, bounds.height() / page.layout.height));
    checkPixelCount(page.setup, page.layout);
    return rasterizePage(page, page.setup.dpi / mmPerInch);
}

} // namespace gac
