<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
<xsl:template match="doc"><p><xsl:value-of select="needle()"/></p></xsl:template>
<xsl:template match="e9"><p><xsl:value-of select="@n9"/></p></xsl:template>
<xsl:template match="e10"><p><xsl:value-of select="@n10"/></p></xsl:template>
<xsl:template match="e11"><p><xsl:value-of select="@n11"/></p></xsl:template>
<xsl:template match="e12"><p><xsl:value-of select="@n12"/></p></xsl:template>
<xsl:template match="e13"><p><xsl:value-of select="@n13"/></p></xsl:template>
</xsl:stylesheet>
