<?xml version="1.0" encoding="UTF-8"?>
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">

  <xsl:variable name="chapters" select="/manual/chapter"/>

  <xsl:template match="emphasis">
    <em><xsl:apply-templates/></em>
  </xsl:template>

  <xsl:template match="button">
    <kbd><xsl:value-of select="."/></kbd>
  </xsl:template>

  <xsl:template match="see">
    <a href="#{@chapter}">
      <xsl:value-of select="$chapters[@id = current()/@chapter]/title"/>
    </a>
  </xsl:template>

  <xsl:template match="footnote">
    <sup><xsl:value-of select="count(preceding::footnote) + 1"/></sup>
  </xsl:template>

</xsl:stylesheet>
