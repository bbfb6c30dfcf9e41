#pragma once

#include <QWidget>

namespace gac {

/// A right-aligned, single-line label in the placeholder color, whose text does not affect the layout. The text is
/// elided to the widget width, and the tooltip contains the full text.
class ElidedLabel : public QWidget {
public:
    ElidedLabel();

    /// Displays `text`, followed by `detail` if their combined width does not exceed the widget width.
    void setText(const QString& text, const QString& detail = {});
    QString getFullText() const;
    QSize sizeHint() const override { return {0, fontMetrics().height()}; }

private:
    void paintEvent(QPaintEvent* event) override;

    QString text_, detail_;
};

} // namespace gac
