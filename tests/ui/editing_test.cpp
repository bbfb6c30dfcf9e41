#include "core/plot/typeset.h"
#include "core/study/edit/edits.h"
#include "tests/support/driver.h"
#include "tests/support/suite.h"
#include "ui/dialogs/export_dialog.h"

namespace gac::test {

class EditingTest : public QObject {
    Q_OBJECT

    /// Returns the center of the PlotPart with `kind` and `key`, or nullopt if `plot` has no such PlotPart.
    static std::optional<QPoint> findPartCenter(const PlotView& plot, PlotPart::Kind kind,
                                                const std::string& key = "") {
        for (int y = 0; y < plot.height(); y += 3)
            for (int x = 0; x < plot.width(); x += 3)
                if (const auto part = plot.findPart(QPoint(x, y)); part && part->kind == kind && part->key == key)
                    return part->box.center().toPoint();
        return std::nullopt;
    }

    static void doubleClickPlotPart(PlotView& plot, PlotPart::Kind kind, const std::string& key = "") {
        QTest::mouseDClick(&plot, Qt::LeftButton, {}, findPartCenter(plot, kind, key).value_or(QPoint(-9, -9)));
    }

    static void typeIntoField(const WindowDriver& driver, const QString& field, const QString& input) {
        driver.findWidget<QLineEdit>(field)->selectAll();
        QTest::keyClicks(driver.findWidget<QLineEdit>(field), input);
    }

    static void editXAxisLabel(const WindowDriver& driver, const QString& label) {
        doubleClickPlotPart(driver.getPlot(1), PlotPart::Kind::XAxis);
        driver.typeText("Label", label);
    }

private slots:
    void styledFigureRoundTripsThroughImageExport() {
        WindowDriver driver;
        driver.setRepeatCount(3);
        driver.selectMenuItem("Options of panel 2", {"Remove the others"});
        driver.selectMenuItem("Options of panel 1", {"Add panel", "Train and test error"});
        driver.selectMenuItem("Options of panel 1", {"One curve for each", "Regularization λ"});
        driver.typeText("Second sweep values", "0,1; 0; 10");
        driver.selectMenuItem("Options of panel 2", {"Models", "New random forest"});
        driver.selectMenuItem("Options of panel 1", {"All panels", "Panel letters"});
        QVERIFY(driver.waitUntilIdle());
        QTest::mouseDClick(driver.findWidget<QToolButton>("Type of panel 2"), Qt::LeftButton);
        driver.typeText("Label", "Forest & co");
        doubleClickPlotPart(driver.getPlot(0), PlotPart::Kind::Curve, "λ = 0.1");
        driver.selectItem("Line", "Dotted");
        driver.selectItem("Color", "Pink");
        driver.typeText("Label", R"($\lambda = 10^{-1}$)");
        doubleClickPlotPart(driver.getPlot(0), PlotPart::Kind::YAxis);
        typeIntoField(driver, "Upper limit", "5");
        driver.typeText("Lower limit", "0,05");
        QVERIFY(!QApplication::activePopupWidget());

        const auto hasExpectedStyle = [](const WindowDriver& candidate) {
            const Series entry = candidate.getPlot(0).figure().makeLegendEntries().at(1);
            return candidate.getPlot(1).figure().title == "(b) Forest & co" &&
                   candidate.getPlot(1).figure().x.label == "Leaves" &&
                   stripScriptMarkers(entry.getLegendLabel()) == "λ = 10−1" &&
                   entry.color == Color(PaletteColor::Pink) && entry.dashPattern == 2 &&
                   candidate.getPlot(0).figure().yRange == Interval{0.05, 5};
        };
        QVERIFY(hasExpectedStyle(driver));
        driver.selectMenuItem("Options of panel 1", {"Copy caption"});
        VERIFY_CONTAINS(QApplication::clipboard()->text().toStdString(), "0, 0.1 and 10");

        const TemporaryDirectory directory;
        for (const char* name : {"a.pdf", "a.svg", "a.png"}) {
            driver.pressShortcut(Qt::CTRL | Qt::Key_E);
            static_cast<ExportDialog*>(QApplication::activeModalWidget())->exportToFile(directory / name);
            WindowDriver reopened;
            reopened.dropFile(directory / name);
            QVERIFY(reopened.waitUntilIdle());
            QVERIFY2(hasExpectedStyle(reopened), name);
            QCOMPARE(formatFigureCsv(reopened.getPlot(0).figure()), formatFigureCsv(driver.getPlot(0).figure()));
            // The document path must be empty, so that Save does not overwrite the image.
            QVERIFY(reopened.window.document().path().empty());
        }
        QVERIFY(!QImage(toQString(directory / "a.png")).isNull());
    }

    void axisLabelEditIsOneUndoStep() {
        WindowDriver driver;
        QVERIFY(driver.waitUntilIdle());
        editXAxisLabel(driver, "Width of the model");
        QCOMPARE(driver.getPlot(1).figure().x.label, "Width of the model");
        QVERIFY(!driver.window.session().isBusy());
        driver.pressShortcut(Qt::CTRL | Qt::Key_Z);
        QCOMPARE(driver.getPlot(1).figure().x.label, "Random features");
        driver.pressShortcut(Qt::CTRL | Qt::Key_Y);
        QCOMPARE(driver.getPlot(1).figure().x.label, "Width of the model");
    }

    void escapeCancelsInvalidAxisEdit() {
        WindowDriver driver;
        QVERIFY(driver.waitUntilIdle());
        editXAxisLabel(driver, "Width of the model");
        doubleClickPlotPart(driver.getPlot(1), PlotPart::Kind::XAxis);
        typeIntoField(driver, "Label", "Oops");
        driver.typeText("Lower limit", "0");
        VERIFY_CONTAINS(driver.findWidget<QLabel>("Problem")->text().toStdString(), "limit 0 is outside the domain");
        QTest::keyClick(driver.findWidget<QLineEdit>("Label"), Qt::Key_Escape);
        QCOMPARE(driver.getPlot(1).figure().x.label, "Width of the model");
    }

    void changingSweptParameterResetsAxisLabel() {
        WindowDriver driver;
        QVERIFY(driver.waitUntilIdle());
        editXAxisLabel(driver, "Width of the model");
        driver.selectMenuItem("Swept parameter", {"Training samples"});
        QVERIFY(driver.waitUntilIdle());
        QCOMPARE(driver.getPlot(1).figure().x.label, "Training samples");
    }

    void largeLegendDoesNotOverlapPlotArea() {
        WindowDriver driver;
        driver.setRepeatCount(1);
        driver.window.document().editStudy("Pin", [](Study& study) {
            for (int rowCount = 10; rowCount < 21; ++rowCount) {
                pinExperiment(study, study.activeExperiment(), {});
                study.activeExperiment().settings.set(keys::trainRowCount, double(rowCount));
            }
        });
        QVERIFY(driver.waitUntilIdle());
        const PlotView& plot = driver.getPlot(3);
        const Figure& figure = plot.figure();
        const QRect area(plot.mapToPixel(figure.x.mapToValue(0), figure.y.mapToValue(1)),
                         plot.mapToPixel(figure.x.mapToValue(1), figure.y.mapToValue(0)));
        QVERIFY(area.width() > plot.width() / 2 && area.height() > plot.height() / 2);
        QCOMPARE(figure.makeLegendEntries().size(), 12U);
        for (const Series& entry : figure.makeLegendEntries())
            QCOMPARE_GT(findPartCenter(plot, PlotPart::Kind::Curve, entry.getStyleKey()).value_or(QPoint()).x(),
                        area.right());
    }

    void clickingRankingRowSelectsModelFamily() {
        WindowDriver driver;
        driver.setRepeatCount(1);
        driver.typeText("Training samples value", "30");
        driver.clickButton("Compare models");
        auto* table = driver.findWidget<QTableWidget>("Ranking");
        QVERIFY(WindowDriver::waitUntil([&] { return driver.findWidget<QPushButton>("Save table…")->isEnabled(); }));
        QTableWidgetItem* laplace = table->findItems("Laplace kernel", Qt::MatchExactly).at(0);
        QTest::mouseClick(table->viewport(), Qt::LeftButton, {}, table->visualItemRect(laplace).center());
        QVERIFY(driver.waitUntilIdle());
        QCOMPARE(getFamily(driver.experiment().settings).key, "laplace");
        VERIFY_NEAR(driver.findWidget<QLabel>("gac:value")->text().toDouble(),
                    table->item(laplace->row(), 1)->text().toDouble(), 1e-3);

        const int rowCount = table->rowCount();
        driver.clickButton("Open as study");
        QVERIFY(driver.waitUntilIdle());
        PlotView& plot = driver.getPlot(0);
        QCOMPARE(std::ssize(plot.figure().series), rowCount);
        QTest::mouseClick(&plot, Qt::LeftButton, {},
                          findPartCenter(plot, PlotPart::Kind::Curve, "Decision tree").value_or(QPoint()));
        QCOMPARE(getFamily(driver.experiment().settings).key, "tree");
    }
};

const bool editingRegistered = registerSuite<EditingTest>();

} // namespace gac::test

#include "editing_test.moc"
