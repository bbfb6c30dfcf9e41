#include "ui/dialogs/gallery.h"

#include "ui/dialogs/dialog_helpers.h"

namespace gac {
namespace {

class PresetCard : public QPushButton {
public:
    PresetCard(const Preset& preset, QLabel& summary) : preset_(preset), summaryLabel_(summary) {
        auto* thumbnail = new QLabel;
        thumbnail->setPixmap(QPixmap(":/thumbnails/" + getThumbnailFileName(preset, Theme::getCurrent())));
        thumbnail->setScaledContents(true);
        QLabel* title = makeWrappedLabel(toQString(preset.title));
        title->setAlignment(Qt::AlignTop);
        thumbnail->setObjectName("thumbnail");
        thumbnail->setFixedSize(thumbnailSize);

        setLayout(removeMargins(makeVBox({{thumbnail}, {title, 1}}), 4));
        layout()->setContentsMargins(8, 8, 8, 4);
        setAutoDefault(false);
        setFixedSize(thumbnailSize + QSize(16, 18 + 2 * fontMetrics().lineSpacing()));
        setAccessibleName(toQString(preset.title));
        setAccessibleDescription(toQString(preset.summary));
        setObjectName(toQString(preset.key));
    }

private:
    bool event(QEvent* event) override {
        if (event->type() == QEvent::Enter || event->type() == QEvent::FocusIn)
            summaryLabel_.setText(toQString(preset_.summary));
        return QPushButton::event(event);
    }

    const Preset& preset_;
    QLabel& summaryLabel_;
};

class GalleryDialog : public QDialog {
public:
    GalleryDialog(QWidget* parent, const std::function<void(const Preset&)>& onOpen)
        : QDialog(parent), summaryLabel_(makeWrappedLabel()) {
        setWindowTitle("Examples");
        resizeToFitScreen(*this, {6 * (thumbnailSize.width() + 26) + 60, 700});
        auto* cards = new QScrollArea;
        cards->setWidget(layOutCards(onOpen));
        cards->setFrameShape(QFrame::NoFrame);
        cards->setFocusPolicy(Qt::NoFocus);
        summaryLabel_->setFixedHeight(3 * fontMetrics().lineSpacing() + 4);
        setLayout(makeVBox(
            {{cards, 1}, {makeHBox({{summaryLabel_, 1}, {makeDialogButtons(*this, QDialogButtonBox::Close)}})}}));
    }

private:
    QWidget* layOutCards(const std::function<void(const Preset&)>& onOpen) {
        const int columnCount = std::max(1, (width() - 60) / (thumbnailSize.width() + 26));
        auto* page = new QWidget;
        auto* grid = new QGridLayout(page);
        grid->setContentsMargins({});
        grid->setSpacing(10);
        std::string group;
        int row = 0, column = 0;
        for (const Preset& preset : getPresets()) {
            if (std::exchange(group, preset.group) != preset.group) {
                grid->addWidget(makeSectionLabel(toQString(group)), ++row, 0, 1, columnCount);
                column = columnCount;
            }
            if (column == columnCount) {
                ++row;
                column = 0;
            }
            auto* card = new PresetCard(preset, *summaryLabel_);
            grid->addWidget(card, row, column++);
            connect(card, &QPushButton::clicked, this, [this, onOpen, &preset] {
                accept();
                onOpen(preset);
            });
        }
        return page;
    }

    QLabel* summaryLabel_;
};

} // namespace

QString getThumbnailFileName(const Preset& preset, const Theme& theme) {
    return toQString(concat(preset.key, theme.isDark ? "-dark.png" : ".png"));
}

void showGallery(QWidget* parent, const std::function<void(const Preset&)>& onOpen) {
    (new GalleryDialog(parent, onOpen))->open();
}

} // namespace gac
