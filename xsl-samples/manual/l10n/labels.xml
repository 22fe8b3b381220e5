<?xml version="1.0" encoding="UTF-8"?>
<labels>
  <language code="en">
    <label name="contents">Contents</label>
    <label name="chapter">Chapter</label>
    <label name="figure">Figure</label>
    <label name="warning">Warning</label>
    <label name="tip">Tip</label>
  </language>
  <language code="de">
    <label name="contents">Inhalt</label>
    <label name="chapter">Kapitel</label>
    <label name="figure">Abbildung</label>
    <label name="warning">Warnung</label>
    <label name="tip">Tipp</label>
  </language>
</labels>
