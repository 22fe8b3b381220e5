<?xml version="1.0" encoding="UTF-8"?>
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">

  <xsl:param name="language" select="'en'"/>
  <xsl:variable name="labels" select="document('../l10n/labels.xml')/labels"/>

  <xsl:template name="label">
    <xsl:param name="name"/>
    <xsl:variable name="label" select="$labels/language[@code = $language]/label[@name = $name]"/>
    <xsl:choose>
      <xsl:when test="$label"><xsl:value-of select="$label"/></xsl:when>
      <xsl:otherwise><xsl:value-of select="$name"/></xsl:otherwise>
    </xsl:choose>
  </xsl:template>

</xsl:stylesheet>
