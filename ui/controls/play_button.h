#pragma once

#include "ui/common/icon_button.h"
#include "ui/controls/parameter_slider.h"

#include <QElapsedTimer>
#include <QTimer>

namespace gac {

/// Animates a slider as a simulated drag, so that the playback is one undo step. Each frame waits until the Session is
/// idle. The slider of a swept parameter starts at its current position, and other sliders start at their minimum.
class PlayButton : public IconButton {
public:
    enum class Appearance {
        Primary, ///< A filled circle in the accent color, 1.7 times the size of an IconButton.
        OnHover, ///< An icon that is painted only on parent hover, on focus or during playback.
    };

    PlayButton(ParameterSlider& slider, Session& session, Appearance appearance);

    QSize sizeHint() const override;

private:
    void startPlayback();
    void advanceFrame();
    void stopPlayback();
    void paintEvent(QPaintEvent* event) override;
    void hideEvent(QHideEvent* event) override;

    ParameterSlider& slider_;
    Session& session_;
    Appearance appearance_;
    QTimer frameTimer_;
    QElapsedTimer frameClock_;
    double progress_ = 0; ///< The fraction of the playback that is complete.
};

} // namespace gac
