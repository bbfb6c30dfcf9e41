#pragma once

#include <string>
#include <vector>

namespace gac {

/// A Markdown help page, generated from the descriptors of measures, model families or data sources.
struct HelpPage {
    std::string group, key, title, markdown;
};

/// Returns a notation page and one page for each measure, model family and data source.
std::vector<HelpPage> buildHelpPages();

/// Returns all help pages as one Markdown document, the content of docs/reference.md.
std::string buildReferenceManual();

/// Returns a page with the paper's citation in plain text and in BibTeX.
HelpPage buildCitationPage();

} // namespace gac
