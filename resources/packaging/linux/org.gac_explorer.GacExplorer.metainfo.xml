<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.gac_explorer.GacExplorer</id>
  <name>GAC Explorer</name>
  <summary>Compare the complexity of machine-learning models on a common scale</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>Select a model family and adjust its hyperparameters. Plots of Gradient Alignment Complexity, other complexity
      measures and double descent update interactively, on synthetic or imported data, and export as figures and CSV files.</p>
  </description>
  <launchable type="desktop-id">gac-explorer.desktop</launchable>
  <provides>
    <binary>gac-explorer</binary>
    <mediatype>application/x-gac-study</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="0.8.0" date="2027-01-08"/>
    <release version="0.7.0" date="2027-01-07"/>
    <release version="0.6.0" date="2027-01-05"/>
    <release version="0.5.0" date="2027-01-04"/>
    <release version="0.4.0" date="2027-01-04"/>
    <release version="0.3.0" date="2027-01-02"/>
    <release version="0.2.0" date="2027-01-02"/>
    <release version="0.1.0" date="2027-01-02"/>
  </releases>
</component>
