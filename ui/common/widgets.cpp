#include "ui/common/widgets.h"

#include "core/base/error.h"
#include "core/base/format.h"
#include "ui/style/application_style.h"

#include <QPainter>
#include <QScrollArea>

namespace gac {

namespace {

QBoxLayout* populateBoxLayout(QBoxLayout* box, const std::vector<LayoutEntry>& entries) {
    for (const auto& [item, stretch] : entries) {
        if (auto* widget = qobject_cast<QWidget*>(item))
            box->addWidget(widget, stretch);
        else if (auto* layout = qobject_cast<QLayout*>(item))
            box->addLayout(layout, stretch);
        else
            box->addStretch();
    }
    return box;
}

void collectFocusableWidgets(QObject* item, QWidgetList& widgets) {
    auto* widget = qobject_cast<QWidget*>(item);
    if (widget && (widget->focusPolicy() & Qt::TabFocus) != 0)
        return widgets.append(widget);
    if (const auto* area = qobject_cast<QScrollArea*>(item))
        return collectFocusableWidgets(area->widget(), widgets);
    const QLayout* layout = widget ? widget->layout() : qobject_cast<QLayout*>(item);
    for (int i = 0; layout && i < layout->count(); ++i) {
        QLayoutItem* child = layout->itemAt(i);
        collectFocusableWidgets(child->widget() ? static_cast<QObject*>(child->widget()) : child->layout(), widgets);
    }
}

/// A button whose text has no horizontal padding, so that it aligns with labels.
class LinkButton : public QToolButton {
    QSize sizeHint() const override { return fontMetrics().size(Qt::TextShowMnemonic, text()) + QSize(6, 6); }
    QSize minimumSizeHint() const override { return sizeHint(); }

    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        const bool hasFocusRing = hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange);
        if (hasFocusRing)
            paintRoundedBox(painter, rect(), {}, palette().color(QPalette::Link), 4, 1.5);
        QFont textFont = font();
        textFont.setUnderline(underMouse());
        painter.setFont(textFont);
        painter.setPen(palette().color(QPalette::Link));
        painter.drawText(rect().translated(hasFocusRing ? 3 : 0, 0), Qt::AlignVCenter | Qt::TextShowMnemonic, text());
    }
};

/// A line edit that passes window shortcuts through. QLineEdit would consume Ctrl+Z, Ctrl+E and Ctrl+D.
class ShortcutAwareLineEdit : public QLineEdit {
    bool event(QEvent* event) override {
        const auto* key = event->type() == QEvent::ShortcutOverride ? static_cast<QKeyEvent*>(event) : nullptr;
        if (!key || !key->modifiers().testFlag(Qt::ControlModifier) || key->key() < Qt::Key_A || key->key() > Qt::Key_Z)
            return QLineEdit::event(event);
        using enum QKeySequence::StandardKey;
        const auto matchesKey = [key](QKeySequence::StandardKey standardKey) { return key->matches(standardKey); };
        if (std::ranges::any_of(std::array{Copy, Cut, Paste, SelectAll}, matchesKey) ||
            (matchesKey(Undo) && isModified()))
            return QLineEdit::event(event);
        emit editingFinished(); // Commit the pending text before the shortcut saves or exports.
        event->ignore();
        return false;
    }
};

} // namespace

QBoxLayout* makeHBox(const std::vector<LayoutEntry>& entries) {
    return populateBoxLayout(new QHBoxLayout, entries);
}

QBoxLayout* makeVBox(const std::vector<LayoutEntry>& entries) {
    return populateBoxLayout(new QVBoxLayout, entries);
}

QBoxLayout* removeMargins(QBoxLayout* layout, int spacing) {
    layout->setContentsMargins({});
    layout->setSpacing(spacing);
    return layout;
}

QFont makeHeadingFont() {
    QFont font;
    font.setWeight(QFont::DemiBold);
    return font;
}

QLabel* makePlainLabel(const QString& text) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    return label;
}

QLabel* makeWrappedLabel(const QString& text) {
    QLabel* label = makePlainLabel(text);
    label->setWordWrap(true);
    // A minimum width of 1 prevents a long file path in `text` from widening the window.
    label->setMinimumWidth(1);
    return label;
}

QLabel* makeMutedLabel(const QString& text) {
    QLabel* label = makeWrappedLabel(text);
    label->setForegroundRole(QPalette::PlaceholderText);
    return label;
}

QLabel* makeHeadingLabel(const QString& text) {
    QLabel* label = makePlainLabel(text);
    label->setFont(makeHeadingFont());
    return label;
}

QLabel* makeFieldLabel(const QString& text) {
    QLabel* label = makePlainLabel(text);
    label->setFixedWidth(4 * label->fontMetrics().height());
    return label;
}

QLabel* makeSectionLabel(const QString& text) {
    QLabel* label = makePlainLabel(text);
    QFont font = makeHeadingFont();
    font.setPointSizeF(0.85 * font.pointSizeF());
    font.setCapitalization(QFont::AllUppercase);
    font.setLetterSpacing(QFont::PercentageSpacing, 104);
    label->setFont(font);
    label->setForegroundRole(QPalette::PlaceholderText);
    return label;
}

QComboBox* makeComboBox(const QString& name) {
    auto* box = assignAccessibleName(new NoWheelWidget<QComboBox>, name);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(8);
    box->setMaxVisibleItems(20);
    return box;
}

QPushButton* makePushButton(const QString& text, const QString& name, const std::function<void()>& onClick) {
    auto* button = assignAccessibleName(new QPushButton(text), name);
    QObject::connect(button, &QPushButton::clicked, button, onClick);
    return button;
}

void disposeWidget(QWidget* widget) {
    if (!widget)
        return;
    for (QWidget* child : widget->findChildren<QWidget*>()) {
        child->blockSignals(true);
        child->setObjectName("");
    }
    widget->hide();
    widget->deleteLater();
}

void retainSizeWhenHidden(QWidget* widget) {
    QSizePolicy policy = widget->sizePolicy();
    policy.setRetainSizeWhenHidden(true);
    widget->setSizePolicy(policy);
}

void resizeToFitScreen(QWidget& window, QSize size) {
    constexpr QSize frameSize(16, 48);
    window.resize(size.boundedTo(window.screen()->availableSize() - frameSize));
}

QToolButton* makeLinkButton(const QString& text, const QString& name, const std::function<void()>& onClick) {
    auto* button = assignAccessibleName(new LinkButton, name);
    button->setText(text);
    button->setAutoRaise(true);
    if (onClick)
        QObject::connect(button, &QToolButton::clicked, button, onClick);
    return button;
}

QAction* addCheckableAction(QMenu& menu, std::string_view label, bool checked,
                            const std::function<void()>& onTriggered) {
    QAction* action = menu.addAction(escapeMnemonics(label), onTriggered);
    action->setCheckable(true);
    action->setChecked(checked);
    return action;
}

QMenu& attachMenu(QToolButton* button, const std::function<void(QMenu&)>& populate) {
    auto* menu = new QMenu(button);
    QObject::connect(menu, &QMenu::aboutToShow, menu, [menu, populate] {
        qDeleteAll(menu->findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
        menu->clear();
        populate(*menu);
    });
    QObject::connect(button, &QToolButton::clicked, menu,
                     [menu, button] { menu->popup(button->mapToGlobal(button->rect().bottomLeft())); });
    return *menu;
}

QWidget* makeSeparator() {
    auto* line = new QWidget;
    line->setFixedHeight(1);
    line->setBackgroundRole(QPalette::Mid);
    line->setAutoFillBackground(true);
    return line;
}

void useCanvasBackground(QWidget* widget) {
    widget->setBackgroundRole(QPalette::AlternateBase);
    widget->setAutoFillBackground(true);
}

void orderTabsByLayout(const QWidgetList& roots) {
    QWidgetList widgets;
    for (QWidget* root : roots)
        collectFocusableWidgets(root, widgets);
    for (qsizetype i = 1; i < widgets.size(); ++i)
        QWidget::setTabOrder(widgets[i - 1], widgets[i]);
}

QLineEdit* makeTextField(const QString& name, const std::function<void(const std::string&)>& onEntered) {
    auto* field = assignAccessibleName<QLineEdit>(new ShortcutAwareLineEdit, name);
    field->setMaxLength(1 << 20);
    field->setTextMargins(3, 0, 3, 0);
    QObject::connect(field, &QLineEdit::editingFinished, field, [field, onEntered] {
        if (!field->isModified())
            return;
        field->setModified(false);
        onEntered(field->text().trimmed().toStdString());
    });
    return field;
}

void updateFieldText(QLineEdit* field, std::string_view text) {
    if ((field->hasFocus() && field->isModified()) || field->text() == toQString(text))
        return;
    field->setText(toQString(text));
    field->setCursorPosition(0);
}

double parseNumberField(const std::string& text, const QString& fieldName) {
    const QString input = toQString(text);
    if (static const QRegularExpression thousandsPattern(R"(^[1-9]\d{0,2},\d{3}$)");
        thousandsPattern.match(input).hasMatch())
        throw InputError(
            DiagnosticCode::InvalidValue,
            formatText("{}: the comma in {} is ambiguous; use a decimal point, or omit the thousands separator",
                       fieldName.toStdString(), quoteText(text)));
    const auto value = parseNumber(QString(input).replace(',', '.').toStdString());
    if (!value || !std::isfinite(*value))
        throw InputError(DiagnosticCode::InvalidValue,
                         formatText("{}: {} is not a number; expected a finite value such as 12, 0.5 or 1e-3",
                                    fieldName.toStdString(), quoteText(text)));
    return *value;
}

void showErrorDialog(QWidget* parent, const QString& title, const std::string& message) {
    auto* box = new QMessageBox(QMessageBox::Warning, title, {}, QMessageBox::Ok, parent);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setTextFormat(Qt::PlainText);
    box->setText(toQString(capitalizeMessage(message)));
    box->open();
}

int promptForChoice(QWidget* window, const QString& title, const std::string& question, const QStringList& choices,
                    const QString& cancelLabel) {
    QMessageBox box(QMessageBox::NoIcon, title, {}, QMessageBox::NoButton, window);
    box.setTextFormat(Qt::PlainText);
    box.setText(toQString(question));
    QList<QPushButton*> buttons;
    for (const QString& choice : choices)
        buttons << assignAccessibleName(box.addButton(choice, QMessageBox::AcceptRole), choice);
    box.setDefaultButton(buttons.front());
    box.setEscapeButton(assignAccessibleName(box.addButton(cancelLabel, QMessageBox::RejectRole), cancelLabel));
    box.exec();
    return int(buttons.indexOf(box.clickedButton()));
}

bool runWithErrorDialog(QWidget* parent, const QString& title, const std::function<void()>& action) {
    try {
        action();
        return true;
    } catch (const std::exception& exception) {
        showErrorDialog(parent, title, exception.what());
        return false;
    }
}

std::optional<Path> promptForOpenPath(QWidget* parent, const QString& title, const QString& filter) {
    const QString name = QFileDialog::getOpenFileName(parent, title, {}, filter);
    return name.isEmpty() ? std::nullopt : std::optional(toPath(name));
}

std::optional<Path> promptForDirectory(QWidget* parent, const QString& title) {
    const QString name = QFileDialog::getExistingDirectory(parent, title);
    return name.isEmpty() ? std::nullopt : std::optional(toPath(name));
}

std::optional<Path> promptForSavePath(QWidget* parent, const QString& title, const QString& suggestedName,
                                      const QStringList& filters) {
    QFileDialog dialog(parent, title);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters(filters);
    dialog.selectFile(suggestedName);
    const auto applyDefaultSuffix = [&](const QString& filter) {
        dialog.setDefaultSuffix(filter.section("*.", 1).chopped(1));
    };
    applyDefaultSuffix(filters.front());
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog, applyDefaultSuffix);
    if (dialog.exec() != QDialog::Accepted)
        return std::nullopt;
    return toPath(dialog.selectedFiles().front());
}

} // namespace gac
