#pragma once

#include "core/io/file/input_file.h"
#include "core/plot/page_layout.h"
#include "ui/style/theme.h"

#include <QPixmap>

namespace gac {

// The functions that take a PageContent or PageSetup throw an InputError if computePageLayout() rejects the page size.

/// Writes `content` to `path` as PDF, SVG or PNG, depending on the extension. PDF and SVG are vector formats with
/// selectable text. All formats embed the program version and `content.study`.
void saveImage(const PageContent& content, const Path& path);

/// Throws the InputError that saveImage() would throw for the extension of `path` or for `page`, without rendering.
void validateImageExport(int panelCount, const PageSetup& page, int columnCount, const Path& path);
/// Returns the file dialog filters of the image formats, such as "PDF (*.pdf)".
QStringList getImageFileFilters();

/// Renders `figure` without axes or labels.
QPixmap renderThumbnail(const Figure& figure, const Theme& theme, QSize size, double pixelRatio);

/// Renders `content` at `content.page.dpi`, or scaled to fit `bounds` if `bounds` is a valid size.
QImage renderPageImage(const PageContent& content, QSize bounds = {});

} // namespace gac
