<?xml version="1.0" encoding="UTF-8"?>
<!-- A product manual as one HTML page. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">

  <xsl:import href="lib/blocks.xsl"/>
  <xsl:import href="lib/inline.xsl"/>
  <xsl:include href="lib/labels.xsl"/>
  <xsl:include href="lib/contents.xsl"/>
  <xsl:include href="lib/editions.xsl"/>

  <xsl:output method="html" encoding="UTF-8" indent="yes"/>

  <xsl:template match="/manual">
    <html lang="{$language}">
      <head>
        <title><xsl:value-of select="title"/></title>
      </head>
      <body>
        <h1><xsl:apply-templates select="title/node()"/></h1>
        <xsl:call-template name="contents"/>
        <xsl:apply-templates select="chapter" mode="edition"/>
      </body>
    </html>
  </xsl:template>

  <xsl:template match="chapter">
    <section id="{@id}">
      <h2>
        <xsl:call-template name="label">
          <xsl:with-param name="name" select="'chapter'"/>
        </xsl:call-template>
        <xsl:value-of select="concat(' ', @number, ': ', title)"/>
      </h2>
      <xsl:apply-templates select="*[not(self::title)]"/>
      <xsl:if test=".//footnote">
        <ol class="footnotes">
          <xsl:for-each select=".//footnote">
            <li><xsl:apply-templates/></li>
          </xsl:for-each>
        </ol>
      </xsl:if>
    </section>
  </xsl:template>

</xsl:stylesheet>
