#include "ui/common/diagnostic_list.h"

#include "ui/style/icons.h"
#include "ui/style/theme.h"

namespace gac {

DiagnosticList::DiagnosticList(const QString& name) {
    setAccessibleName(name);
    setLayout(removeMargins(makeVBox({})));
    hide();
}

void DiagnosticList::setDiagnostics(const Diagnostics& diagnostics, Severity severity) {
    if (std::exchange(diagnostics_, diagnostics) == diagnostics)
        return;
    disposeWidget(content_);
    content_ = new QWidget;
    QBoxLayout* rows = removeMargins(makeVBox({}), 6);
    for (const Diagnostic& diagnostic : diagnostics)
        rows->addLayout(makeRow(diagnostic, severity));
    content_->setLayout(rows);
    layout()->addWidget(content_);
    setHidden(diagnostics.empty());
}

QLayout* DiagnosticList::makeRow(const Diagnostic& diagnostic, Severity severity) {
    const int iconSize = fontMetrics().height();
    auto* icon = new QLabel;
    QPixmap pixmap(QSize(iconSize, iconSize) * devicePixelRatioF());
    pixmap.setDevicePixelRatio(devicePixelRatioF());
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    const bool isError = severity == Severity::Error;
    paintIcon(painter, isError ? "error" : "warning", QRectF(0, 0, iconSize, iconSize),
              Theme::getCurrent().resolveColor(isError ? PaletteColor::Red : PaletteColor::Orange));
    painter.end();
    icon->setPixmap(pixmap);
    icon->setAlignment(Qt::AlignTop);
    // `diagnostic.hint` refers to command-line keys, so it is omitted if there are quick fix buttons.
    QLabel* message = makeWrappedLabel(toQString(
        capitalizeMessage(diagnostic.quickFixes.empty() ? diagnostic.formatWarning() : diagnostic.message + '.')));
    message->setToolTip(escapeToolTip(diagnostic.formatWarning()));
    QBoxLayout* buttons = removeMargins(makeHBox({}), 4);
    for (const QuickFix& fix : diagnostic.quickFixes) {
        QPushButton* button =
            makePushButton(escapeMnemonics(fix.label), toQString(fix.label), [this, fix] { emit quickFixChosen(fix); });
        button->setAutoDefault(false);
        buttons->addWidget(button);
    }
    buttons->addStretch();
    return removeMargins(makeHBox({{icon}, {removeMargins(makeVBox({{message}, {buttons}}), 2), 1}}), 5);
}

QScrollArea* makeVerticalScrollArea(QLayout* content) {
    auto* area = new QScrollArea;
    area->setWidget(new QWidget);
    area->widget()->setLayout(content);
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    area->setFocusPolicy(Qt::NoFocus);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    return area;
}

} // namespace gac

#include "moc_diagnostic_list.cpp"
