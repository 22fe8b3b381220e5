<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
<xsl:template match="/"><out><xsl:apply-templates/></out></xsl:template>
<xsl:template match="e0"><p><xsl:value-of select="@n0"/></p></xsl:template>
<xsl:template match="e1"><p><xsl:value-of select="@n1"/></p></xsl:template>
<xsl:template match="e2"><p><xsl:value-of select="@n2"/></p></xsl:template>
<xsl:template match="e3"><p><xsl:value-of select="@n3"/></p></xsl:template>
<xsl:template match="e4"><p><xsl:value-of select="@n4"/></p></xsl:template>
<xsl:template match="e5"><p><xsl:value-of select="@n5"/></p></xsl:template>
<xsl:template match="e6"><p><xsl:value-of select="@n6"/></p></xsl:template>
<xsl:template match="e7"><p><xsl:value-of select="@n7"/></p></xsl:template>
<xsl:template match="e8"><p><xsl:value-of select="@n8"/></p></xsl:template>
<xsl:template match="doc"><p><xsl:if test="@a">a</xsl:if><xsl:value-of select="needle()"/></p></xsl:template>
<xsl:template match="e9"><p><xsl:value-of select="@n9"/></p></xsl:template>
<xsl:template match="e10"><p><xsl:value-of select="@n10"/></p></xsl:template>
<xsl:template match="e11"><p><xsl:value-of select="@n11"/></p></xsl:template>
<xsl:template match="e12"><p><xsl:value-of select="@n12"/></p></xsl:template>
<xsl:template match="e13"><p><xsl:value-of select="@n13"/></p></xsl:template>
</xsl:stylesheet>
