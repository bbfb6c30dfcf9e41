#include "ui/panels/style_editor.h"

#include "core/base/format.h"
#include "ui/style/theme.h"

namespace gac {

StyleEditor::StyleEditor(QWidget* parent)
    : QFrame(parent, Qt::Popup), form_(new QFormLayout),
      errorLabel_(assignAccessibleName(makeWrappedLabel(), "Problem")) {
    setAttribute(Qt::WA_DeleteOnClose);
    setFrameShape(QFrame::StyledPanel);
    setFont(QApplication::font());
    QPalette errorPalette = errorLabel_->palette();
    errorPalette.setColor(QPalette::WindowText, Theme::getCurrent().resolveColor(PaletteColor::Red));
    errorLabel_->setPalette(errorPalette);
    errorLabel_->hide();
    setLayout(makeVBox({{form_}, {errorLabel_}}));
}

void StyleEditor::addTextField(const std::string& customText, const std::string& defaultText,
                               const std::function<void(const std::string&)>& onChange) {
    focusField_ =
        assignAccessibleName(new QLineEdit(toQString(customText.empty() ? defaultText : customText)), "Label");
    focusField_->setPlaceholderText(toQString(defaultText));
    connect(focusField_, &QLineEdit::textEdited, this, [=](const QString& edited) {
        const std::string input = edited.trimmed().toStdString();
        onChange(input == defaultText ? "" : input);
    });
    QLabel* hint = makeMutedLabel(R"(Type \lambda for λ, $x_1$ for x₁ and $R^2$ for R²)");
    hint->setWordWrap(false);
    hint->setMinimumWidth(0);
    form_->addRow("Text", focusField_);
    form_->addRow("", hint);
}

void StyleEditor::addLimitFields(const Axis& axis, std::optional<Interval> selected, Interval visibleRange,
                                 bool focused, const std::function<void(std::optional<Interval>)>& onChange) {
    const auto makeLimitField = [&](const QString& name, double Interval::* end) {
        auto* edit = assignAccessibleName(new QLineEdit(selected ? toQString(formatNumber(*selected.*end)) : ""), name);
        edit->setPlaceholderText(toQString(formatNumber(roundToSignificantDigits(visibleRange.*end, 4))));
        return edit;
    };
    QLineEdit *low = makeLimitField("Lower limit", &Interval::low),
              *high = makeLimitField("Upper limit", &Interval::high);
    const auto parseLimit = [axis](const QLineEdit* edit, double fallback) {
        const std::string input = edit->text().trimmed().toStdString();
        const double value = input.empty() ? fallback : parseNumberField(input, edit->accessibleName());
        if (!axis.canRepresentValue(value))
            throw InputError(DiagnosticCode::InvalidValue,
                             formatText("the {} {} is outside the domain of the axis scale: a log scale requires a "
                                        "value > 0, and a logit scale a value in (0, 1); select a linear scale in the "
                                        "panel's options menu",
                                        toLowerCase(edit->accessibleName().toStdString()), value));
        return value;
    };
    const auto applyLimits = [=] {
        if (low->text().trimmed().isEmpty() && high->text().trimmed().isEmpty())
            return onChange(std::nullopt);
        const Interval range{parseLimit(low, visibleRange.low), parseLimit(high, visibleRange.high)};
        if (!(range.low < range.high))
            throw InputError(
                DiagnosticCode::InvalidValue,
                formatText("the lower limit must be less than the upper limit, got {} and {}", range.low, range.high));
        onChange(range);
    };
    for (const QLineEdit* edit : {low, high})
        connect(edit, &QLineEdit::textEdited, this, [=, this] { runAndShowError(applyLimits); });
    form_->addRow("Limits", makeHBox({{low}, {makePlainLabel("to")}, {high}}));
    focusField_ = focused ? low : focusField_;
}

void StyleEditor::addColorField(const std::optional<Color>& selected,
                                const std::function<void(std::optional<Color>)>& onChange) {
    QComboBox* box = makeComboBox("Color");
    box->setEditable(true);
    box->setInsertPolicy(QComboBox::NoInsert);
    box->setToolTip("Choose one, or type #rrggbb");
    box->addItem("Automatic");
    for (const auto& name : getOptionNames<PaletteColor>()) {
        QPixmap swatch(16, 16);
        swatch.fill(Theme::getCurrent().resolveColor(name.option));
        box->addItem(swatch, toQString(name.label), toQString(name.key));
    }
    if (selected) {
        const QString input = toQString(formatColor(*selected));
        box->setCurrentIndex(box->findData(input));
        box->setEditText(box->currentIndex() < 0 ? input : box->currentText());
    }
    const auto applyColor = [=] {
        const int itemIndex = box->findText(box->currentText(), Qt::MatchFixedString);
        const QString input = itemIndex < 0 ? box->currentText().trimmed() : box->itemData(itemIndex).toString();
        const std::optional<Color> color = parseColor(input.toStdString());
        if (!color && !input.isEmpty())
            throw InputError(DiagnosticCode::InvalidValue,
                             formatText("the color must be a name from the list or #rrggbb, got {}",
                                        quoteText(input.toStdString())));
        onChange(color);
    };
    connect(box, &QComboBox::editTextChanged, this, [=, this] { runAndShowError(applyColor); });
    form_->addRow("Color", box);
}

void StyleEditor::addLineStyleField(LineStyle selected, const std::function<void(LineStyle)>& onChange) {
    QComboBox* box = makeComboBox("Line");
    for (const auto& name : getOptionNames<LineStyle>())
        box->addItem(toQString(name.label));
    box->setCurrentText(toQString(getOptionName(selected).label));
    connect(box, &QComboBox::activated, this, [=](int index) { onChange(getOptionNames<LineStyle>()[index].option); });
    form_->addRow("Line", box);
}

void StyleEditor::runAndShowError(const std::function<void()>& action) {
    try {
        action();
        errorLabel_->hide();
    } catch (const InputError& error) {
        errorLabel_->setText(toQString(capitalizeMessage(error.what())));
        errorLabel_->show();
    }
    resize(width(),
           layout()->totalHeightForWidth(width()) > 0 ? layout()->totalHeightForWidth(width()) : sizeHint().height());
}

void StyleEditor::showBeside(const QRect& anchorRect) {
    adjustSize();
    const QRect screenRect = parentWidget()->screen()->availableGeometry();
    const bool isVertical = anchorRect.height() > anchorRect.width();
    QPoint corner = isVertical ? QPoint(anchorRect.right() + 4, anchorRect.center().y() - height() / 2)
                               : anchorRect.bottomLeft() + QPoint(0, 4);
    if (corner.x() + width() > screenRect.right())
        corner.setX(isVertical ? anchorRect.left() - width() - 4 : screenRect.right() - width());
    if (corner.y() + height() > screenRect.bottom())
        corner.setY(anchorRect.top() - height() - 4);
    move(std::max(corner.x(), screenRect.left()), std::max(corner.y(), screenRect.top()));
    show();
    focusField_->setFocus();
    focusField_->selectAll();
}

void StyleEditor::keyPressEvent(QKeyEvent* event) {
    const bool isEnterKey = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    if (event->key() == Qt::Key_Escape)
        emit canceled();
    if (event->key() == Qt::Key_Escape || (isEnterKey && errorLabel_->isHidden()))
        close();
}

void StyleEditor::hideEvent(QHideEvent*) {
    emit closed();
}

} // namespace gac

#include "moc_style_editor.cpp"
