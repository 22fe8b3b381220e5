<xsl:stylesheet version="2.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:xs="http://www.w3.org/2001/XMLSchema">
  <xsl:template match="/"><h1>Sum</h1><p><xsl:value-of select="xs:integer(concat('12 ', name(*)))"/></p></xsl:template>
  <xsl:template match="spare"><p><xsl:value-of select="@name"/></p></xsl:template>
</xsl:stylesheet>
