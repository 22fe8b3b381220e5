<?xml version="1.0" encoding="UTF-8"?>
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">

  <xsl:template name="contents">
    <nav>
      <h2>
        <xsl:call-template name="label">
          <xsl:with-param name="name" select="'contents'"/>
        </xsl:call-template>
      </h2>
      <ol>
        <xsl:for-each select="chapter">
          <li><a href="#{@id}"><xsl:value-of select="title"/></a></li>
        </xsl:for-each>
      </ol>
    </nav>
  </xsl:template>

</xsl:stylesheet>
