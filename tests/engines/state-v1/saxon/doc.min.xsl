<xsl:stylesheet version="2.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:xs="http://www.w3.org/2001/XMLSchema">
  <xsl:template match="/"><p><xsl:value-of select="xs:integer(concat('12 ', name(*)))"/></p></xsl:template>
</xsl:stylesheet>
