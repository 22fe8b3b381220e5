<?xml version="1.0" encoding="UTF-8"?>
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">

  <xsl:template match="para">
    <p><xsl:apply-templates/></p>
  </xsl:template>

  <xsl:template match="steps">
    <ol class="steps">
      <xsl:for-each select="step">
        <li><xsl:apply-templates/></li>
      </xsl:for-each>
    </ol>
  </xsl:template>

  <xsl:template match="warning | tip">
    <aside class="{local-name()}">
      <strong>
        <xsl:call-template name="label">
          <xsl:with-param name="name" select="local-name()"/>
        </xsl:call-template>
      </strong>
      <xsl:apply-templates/>
    </aside>
  </xsl:template>

  <xsl:template match="figure">
    <figure>
      <img src="{@file}" alt="{normalize-space()}"/>
      <figcaption>
        <xsl:call-template name="label">
          <xsl:with-param name="name" select="'figure'"/>
        </xsl:call-template>
        <xsl:value-of select="concat(' ', ancestor::chapter/@number, '.')"/>
        <xsl:number level="any" from="section" format="1 "/>
        <xsl:apply-templates/>
      </figcaption>
    </figure>
  </xsl:template>

  <xsl:template match="specs">
    <table>
      <xsl:for-each select="spec">
        <tr>
          <th scope="row"><xsl:value-of select="@name"/></th>
          <td><xsl:value-of select="normalize-space(concat(., ' ', @unit))"/></td>
        </tr>
      </xsl:for-each>
    </table>
  </xsl:template>

</xsl:stylesheet>
