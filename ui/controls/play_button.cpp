#include "ui/controls/play_button.h"

#include "ui/style/application_style.h"
#include "ui/style/icons.h"
#include "ui/style/theme.h"

namespace gac {

PlayButton::PlayButton(ParameterSlider& slider, Session& session, Appearance appearance)
    : IconButton("play", "Play " + slider.accessibleName()), slider_(slider), session_(session),
      appearance_(appearance) {
    setObjectName(slider.objectName() + ":play");
    setToolTip("Play or pause (F5)");
    frameTimer_.setTimerType(Qt::PreciseTimer);
    frameTimer_.setInterval(8);
    connect(&frameTimer_, &QTimer::timeout, this, &PlayButton::advanceFrame);
    connect(&session, &Session::playEnded, this, &PlayButton::stopPlayback);
    connect(this, &QToolButton::clicked, this, [this] {
        const bool wasPlaying = frameTimer_.isActive();
        session_.setPlaying(false);
        if (!wasPlaying)
            startPlayback();
    });
}

void PlayButton::startPlayback() {
    session_.setPlaying(true);
    setIconName("pause");
    const int start = slider_.isSwept() && slider_.value() < slider_.maximum() ? slider_.value() : 0;
    progress_ = double(start) / std::max(slider_.maximum(), 1);
    slider_.setSliderDown(true);
    slider_.setValue(start);
    frameClock_.start();
    frameTimer_.start();
}

void PlayButton::advanceFrame() {
    // Each frame advances the playback by at most `maxFrameMs`, so that a slow fit lengthens the playback instead of
    // skipping slider values.
    constexpr double minDurationMs = 6000, maxFrameMs = 400, maxFramesPerSecond = 30;
    const double durationMs = std::max(minDurationMs, 1000 * slider_.maximum() / maxFramesPerSecond);
    const bool isInterrupted = !slider_.isSliderDown();
    if (isInterrupted || (progress_ >= 1 && !session_.isBusy()))
        return session_.setPlaying(false);
    if (session_.isBusy())
        return;
    progress_ += std::min(double(frameClock_.restart()), maxFrameMs) / durationMs;
    slider_.setValue(int(std::lround(progress_ * slider_.maximum())));
}

QSize PlayButton::sizeHint() const {
    return IconButton::sizeHint() * (appearance_ == Appearance::Primary ? 1.7 : 1);
}

void PlayButton::paintEvent(QPaintEvent* event) {
    if (appearance_ == Appearance::OnHover) {
        if (parentWidget()->underMouse() || hasFocus() || frameTimer_.isActive())
            IconButton::paintEvent(event);
        return;
    }
    QPainter painter(this);
    const Theme theme = Theme::getCurrent();
    const double radius = width() / 2.0;
    paintRoundedBox(painter, rect(), theme.blendWithBackground(PaletteColor::Selection, underMouse() ? 0.88 : 1), {},
                    radius);
    if (hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange))
        paintRoundedBox(painter, rect().adjusted(2, 2, -2, -2), {}, theme.getBackgroundColor(), radius - 2, 2);
    paintIcon(painter, iconName(), QRectF(rect()) - QMarginsF(1, 1, 1, 1) * (radius / 2), theme.getBackgroundColor());
}

void PlayButton::hideEvent(QHideEvent*) {
    if (frameTimer_.isActive())
        session_.setPlaying(false);
}

void PlayButton::stopPlayback() {
    if (!frameTimer_.isActive())
        return;
    frameTimer_.stop();
    setIconName("play");
    slider_.setSliderDown(false);
}

} // namespace gac
