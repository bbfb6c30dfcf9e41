#include "ui/controls/sweep_settings.h"

#include "ui/common/widgets.h"
#include "ui/style/icons.h"
#include "ui/style/theme.h"

#include <QStyleOptionToolButton>
#include <QStylePainter>

namespace gac {
namespace {

/// A full-width button with muted text, and an arrow that shows whether its section is expanded.
class DisclosureButton : public QToolButton {
    QSize sizeHint() const override { return {0, fontMetrics().height() + 20}; }

    void paintEvent(QPaintEvent*) override {
        QStylePainter painter(this);
        QStyleOptionToolButton option;
        initStyleOption(&option);
        option.text.clear();
        painter.drawComplexControl(QStyle::CC_ToolButton, option);
        const QRect content = rect().adjusted(pageMargin, 0, -pageMargin, 0);
        const QColor color = palette().color(QPalette::PlaceholderText);
        painter.setPen(color);
        painter.drawText(content, Qt::AlignVCenter, text());
        paintIcon(painter, isChecked() ? "chevron-down" : "chevron-up", QRectF(content.right() - 15, 0, 16, height()),
                  color);
    }
};

} // namespace

SweepSettings::SweepSettings(Document& document, const Session& session)
    : document_(document), session_(session),
      toggleButton_(assignAccessibleName(new DisclosureButton, "Sweep settings")),
      editors_{new SweepEditor(document, session, 0), new SweepEditor(document, session, 1)},
      repeatsField_(makeTextField("Repeats", [this](const std::string& input) { setRepeatCount(input); })) {
    toggleButton_->setCheckable(true);
    toggleButton_->setAutoRaise(true);
    toggleButton_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    connect(toggleButton_, &QToolButton::clicked, this, &SweepSettings::refresh);
    repeatsField_->setFixedWidth(fontMetrics().horizontalAdvance("88888") + 18);
    repeatsField_->setToolTip(
        escapeToolTip("How many times the sweep is repeated, each time with another random seed."));
    repeatsRow_->setLayout(removeMargins(makeHBox({{makeFieldLabel("Repeats")}, {repeatsField_}, {}}), 6));
    body_->setLayout(makeVBox({{editors_[0]}, {editors_[1]}, {repeatsRow_}}));
    body_->layout()->setContentsMargins(pageMargin, 0, pageMargin, cardSpacing);
    setLayout(removeMargins(makeVBox({{makeSeparator()}, {toggleButton_}, {body_}}), 0));
}

void SweepSettings::setRepeatCount(const std::string& input) {
    document_.editExperiment("Change repeats", [&](Experiment& experiment) {
        const double repeatCount = parseNumberField(input, "Repeats");
        Parameter{.key = SettingKey<Index>("the number of repeats"), .domain = {1, maxSeedCount}}.validateValue(
            repeatCount);
        experiment.seedCount = int(repeatCount);
    });
    refresh(); // Restore the displayed count if the edit was rejected.
}

void SweepSettings::refresh() {
    const Experiment experiment = session_.getResolvedExperiment();
    StringList sizes;
    for (const Sweep& sweep : experiment.sweeps)
        sizes.push_back(concat(getSweepPoints(sweep, experiment.settings).size()));
    const std::string valueCount = sizes.empty() ? "1" : joinStrings(sizes, " × ");
    toggleButton_->setText(toQString(concat("Sweep: ", valueCount, valueCount == "1" ? " value, " : " values, ",
                                            formatCount(experiment.seedCount, "repeat"))));
    body_->setVisible(toggleButton_->isChecked());
    if (body_->isHidden())
        return;
    for (SweepEditor* editor : editors_)
        editor->refresh();
    repeatsRow_->setVisible(!usesImportedRuns(experiment.settings));
    updateFieldText(repeatsField_, concat(experiment.seedCount));
}

} // namespace gac
