<?xml version="1.0" encoding="UTF-8"?>
<!-- A first pass leaves out what does not apply to the chosen model. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
                xmlns:exsl="http://exslt.org/common" exclude-result-prefixes="exsl">

  <xsl:param name="model" select="'K2'"/>

  <xsl:template match="chapter" mode="edition">
    <xsl:variable name="filtered">
      <xsl:copy>
        <xsl:attribute name="number"><xsl:value-of select="position()"/></xsl:attribute>
        <xsl:apply-templates select="@* | node()" mode="filter"/>
      </xsl:copy>
    </xsl:variable>
    <xsl:apply-templates select="exsl:node-set($filtered)/chapter"/>
  </xsl:template>

  <xsl:template match="@* | node()" mode="filter">
    <xsl:if test="not(@models) or contains(concat(' ', @models, ' '), concat(' ', $model, ' '))">
      <xsl:copy>
        <xsl:apply-templates select="@* | node()" mode="filter"/>
      </xsl:copy>
    </xsl:if>
  </xsl:template>

</xsl:stylesheet>
