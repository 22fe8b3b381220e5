<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
<xsl:template match="/"><out><xsl:apply-templates/></out></xsl:template>
<xsl:template match="doc"><p><xsl:value-of select="needle()"/></p></xsl:template>
</xsl:stylesheet>
