#include "tests/support/driver.h"
#include "tests/support/suite.h"
#include "ui/window/application.h"

namespace gac::test {

class DesktopTest : public QObject {
    Q_OBJECT

    /// Returns the fraction of foreground pixels in the even columns of `image` that differ from their right neighbor.
    /// The fraction is 0 if `image` was upscaled by a factor of 2.
    static double computeDetailFraction(const QImage& image) {
        double foregroundCount = 0, differentCount = 0;
        for (int y = 0; y < image.height(); ++y) {
            for (int x = 0; x + 1 < image.width(); x += 2) {
                if (std::abs(qGray(image.pixel(x, y)) - qGray(image.pixel(0, 0))) < 100)
                    continue;
                ++foregroundCount;
                differentCount += image.pixel(x, y) != image.pixel(x + 1, y);
            }
        }
        return differentCount / foregroundCount;
    }

private slots:
    void plotRendersAtDevicePixelRatioOfNewScreen() {
        const QList<QScreen*> screens = QApplication::screens();
        if (screens.last()->devicePixelRatio() != 2 * screens.first()->devicePixelRatio())
            QSKIP("this test requires a second screen with twice the device pixel ratio");
        WindowDriver driver;
        QVERIFY(driver.waitUntilIdle());
        driver.window.move(screens.last()->geometry().topLeft() + QPoint(50, 50));
        QTRY_COMPARE(driver.getPlot(0).devicePixelRatioF(), screens.last()->devicePixelRatio());
        QCOMPARE_GT(computeDetailFraction(driver.getPlot(0).grab().toImage()), 0.3);
    }

    void fileOpenEventOpensFile() {
        auto& application = dynamic_cast<Application&>(*QApplication::instance());
        Path openedPath;
        application.onFileOpen = [&](const Path& file) { openedPath = file; };
        QFileOpenEvent request(QString("/Größe 1/a.gacstudy"));
        QApplication::sendEvent(&application, &request);
        application.onFileOpen = nullptr;
        QCOMPARE(openedPath.string(), "/Größe 1/a.gacstudy");
    }
};

const bool desktopRegistered = registerSuite<DesktopTest>();

} // namespace gac::test

#include "desktop_test.moc"
