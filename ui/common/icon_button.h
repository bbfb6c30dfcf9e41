#pragma once

#include <QToolButton>
#include <functional>

namespace gac {

/// A flat button that shows an icon from resources/icons, scaled with the font.
class IconButton : public QToolButton {
public:
    /// `name` is the accessible name and the tooltip. `onClick` may be null.
    IconButton(QString iconName, const QString& name, const std::function<void()>& onClick = {});

    void setIconName(const QString& iconName);
    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return sizeHint(); }

protected:
    void paintEvent(QPaintEvent* event) override;
    const QString& iconName() const { return iconName_; }

private:
    QString iconName_;
};

} // namespace gac
