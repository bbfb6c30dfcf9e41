<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-gac-study">
    <comment>GAC Explorer study</comment>
    <sub-class-of type="application/json"/>
    <icon name="gac-explorer"/>
    <glob pattern="*.gacstudy"/>
  </mime-type>
</mime-info>
