<?xml version="1.0" encoding="UTF-8"?>
<!--
  Shows an XML Schema as a reference page: an index, then every global
  element, type and group, with links between them. Meant to be named in a
  schema's xml-stylesheet instruction, so that a browser renders it.
-->
<xsl:stylesheet version="1.0"
                xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
                xmlns:xs="http://www.w3.org/2001/XMLSchema"
                exclude-result-prefixes="xs">

  <xsl:output method="html" encoding="UTF-8" indent="yes"/>
  <xsl:strip-space elements="xs:*"/>
  <xsl:preserve-space elements="xs:documentation"/>

  <xsl:param name="language" select="'en'"/>
  <xsl:param name="show-source" select="true()"/>
  <xsl:param name="indent-step" select="'  '"/>

  <xsl:key name="type" match="/xs:schema/xs:complexType | /xs:schema/xs:simpleType" use="@name"/>
  <xsl:key name="element" match="/xs:schema/xs:element" use="@name"/>
  <xsl:key name="users" match="xs:element[@type] | xs:attribute[@type]" use="substring-after(@type, ':')"/>
  <xsl:key name="derived" match="/xs:schema/xs:complexType[*/xs:extension]"
           use="generate-id(key('type', substring-after(*/xs:extension/@base, ':')))"/>

  <xsl:variable name="target" select="string(/xs:schema/@targetNamespace)"/>
  <xsl:variable name="built-in" select="'http://www.w3.org/2001/XMLSchema'"/>

  <!-- The page -->

  <xsl:template match="/">
    <html lang="{$language}">
      <head>
        <title>
          <xsl:call-template name="schema-title"/>
        </title>
        <style>
          body { display: grid; font: 15px/1.5 sans-serif; gap: 2em; grid-template-columns: 14em auto }
          nav ul { list-style: none; padding: 0 }
          section { border-top: 1px solid #ccc }
          .kind { color: #666; font-weight: normal }
          .occurs { color: #666; margin-left: .5em }
          .missing { color: #b3261e }
          pre { background: #f6f6f6; overflow: auto; padding: 1em }
          pre .tag { color: #22558c }
          pre .value { color: #1b6e2d }
        </style>
      </head>
      <body>
        <xsl:choose>
          <xsl:when test="xs:schema">
            <xsl:apply-templates select="xs:schema" mode="index"/>
            <xsl:apply-templates select="xs:schema"/>
          </xsl:when>
          <xsl:otherwise>
            <p class="missing">This document is not a schema.</p>
          </xsl:otherwise>
        </xsl:choose>
      </body>
    </html>
  </xsl:template>

  <xsl:template name="schema-title">
    <xsl:choose>
      <xsl:when test="$target">
        <xsl:value-of select="$target"/>
      </xsl:when>
      <xsl:otherwise>Schema without a namespace</xsl:otherwise>
    </xsl:choose>
    <xsl:if test="/xs:schema/@version">
      <xsl:value-of select="concat(', version ', /xs:schema/@version)"/>
    </xsl:if>
  </xsl:template>

  <xsl:template match="xs:schema">
    <main>
      <h1>
        <xsl:call-template name="schema-title"/>
      </h1>
      <xsl:apply-templates select="xs:annotation"/>
      <xsl:if test="xs:import | xs:include">
        <h2>Depends on</h2>
        <ul>
          <xsl:apply-templates select="xs:import | xs:include"/>
        </ul>
      </xsl:if>
      <xsl:apply-templates select="*[@name]" mode="section">
        <xsl:sort select="local-name()"/>
        <xsl:sort select="@name"/>
      </xsl:apply-templates>
    </main>
  </xsl:template>

  <xsl:template match="xs:import | xs:include">
    <li>
      <a href="{@schemaLocation}">
        <xsl:value-of select="@schemaLocation"/>
      </a>
      <xsl:if test="@namespace">
        <xsl:value-of select="concat(' for ', @namespace)"/>
      </xsl:if>
    </li>
  </xsl:template>

  <!-- The index -->

  <xsl:template match="xs:schema" mode="index">
    <nav>
      <xsl:call-template name="index-group">
        <xsl:with-param name="heading" select="'Elements'"/>
        <xsl:with-param name="members" select="xs:element"/>
      </xsl:call-template>
      <xsl:call-template name="index-group">
        <xsl:with-param name="heading" select="'Types'"/>
        <xsl:with-param name="members" select="xs:complexType | xs:simpleType"/>
      </xsl:call-template>
      <xsl:call-template name="index-group">
        <xsl:with-param name="heading" select="'Groups'"/>
        <xsl:with-param name="members" select="xs:group | xs:attributeGroup"/>
      </xsl:call-template>
    </nav>
  </xsl:template>

  <xsl:template name="index-group">
    <xsl:param name="heading"/>
    <xsl:param name="members"/>
    <xsl:if test="$members">
      <h2>
        <xsl:value-of select="concat($heading, ' (', count($members), ')')"/>
      </h2>
      <ul>
        <xsl:for-each select="$members">
          <xsl:sort select="@name"/>
          <li>
            <a href="#{generate-id()}">
              <xsl:value-of select="@name"/>
            </a>
          </li>
        </xsl:for-each>
      </ul>
    </xsl:if>
  </xsl:template>

  <!-- One section for each global component -->

  <xsl:template match="*" mode="section">
    <section id="{generate-id()}">
      <h2>
        <xsl:value-of select="@name"/>
        <xsl:text> </xsl:text>
        <span class="kind">
          <xsl:apply-templates select="." mode="kind"/>
        </span>
      </h2>
      <xsl:apply-templates select="xs:annotation"/>
      <xsl:if test="@type">
        <p>Of type <xsl:apply-templates select="@type"/>.</p>
      </xsl:if>
      <xsl:apply-templates select="*[not(self::xs:annotation or self::xs:attribute)]"/>
      <xsl:call-template name="attribute-table"/>
      <xsl:call-template name="used-by"/>
      <xsl:for-each select="key('derived', generate-id())">
        <p>Extended by <a href="#{generate-id()}"><xsl:value-of select="@name"/></a>.</p>
      </xsl:for-each>
      <xsl:if test="$show-source">
        <details>
          <summary>Source</summary>
          <pre>
            <xsl:apply-templates select="." mode="source"/>
          </pre>
        </details>
      </xsl:if>
    </section>
  </xsl:template>

  <xsl:template match="xs:element" mode="kind">
    <xsl:if test="@abstract = 'true'">abstract </xsl:if>
    <xsl:text>element</xsl:text>
  </xsl:template>

  <xsl:template match="xs:complexType" mode="kind">
    <xsl:if test="@mixed = 'true'">mixed </xsl:if>
    <xsl:text>complex type</xsl:text>
  </xsl:template>

  <xsl:template match="xs:simpleType" mode="kind">simple type</xsl:template>

  <xsl:template match="*" mode="kind">
    <xsl:value-of select="local-name()"/>
  </xsl:template>

  <xsl:template name="used-by">
    <xsl:variable name="users" select="key('users', @name)/ancestor-or-self::*[parent::xs:schema]"/>
    <xsl:if test="$users and (self::xs:complexType or self::xs:simpleType)">
      <p>
        <xsl:text>Used by </xsl:text>
        <xsl:for-each select="$users">
          <a href="#{generate-id()}">
            <xsl:value-of select="@name"/>
          </a>
          <xsl:choose>
            <xsl:when test="position() = last()">.</xsl:when>
            <xsl:when test="position() = last() - 1"> and </xsl:when>
            <xsl:otherwise>, </xsl:otherwise>
          </xsl:choose>
        </xsl:for-each>
      </p>
    </xsl:if>
  </xsl:template>

  <xsl:template match="xs:annotation">
    <xsl:for-each select="xs:documentation[not(@xml:lang) or lang($language)]">
      <p>
        <xsl:value-of select="normalize-space()"/>
      </p>
    </xsl:for-each>
  </xsl:template>

  <!-- Content models -->

  <xsl:template match="xs:sequence | xs:choice | xs:all">
    <p>
      <xsl:choose>
        <xsl:when test="self::xs:sequence">In this order</xsl:when>
        <xsl:when test="self::xs:choice">One of</xsl:when>
        <xsl:otherwise>In any order</xsl:otherwise>
      </xsl:choose>
      <xsl:call-template name="occurs"/>
    </p>
    <ul>
      <xsl:for-each select="*[not(self::xs:annotation)]">
        <li>
          <xsl:apply-templates select="."/>
        </li>
      </xsl:for-each>
    </ul>
  </xsl:template>

  <xsl:template match="xs:element[@ref] | xs:group[@ref]">
    <xsl:apply-templates select="@ref"/>
    <xsl:call-template name="occurs"/>
  </xsl:template>

  <xsl:template match="xs:element">
    <code>
      <xsl:value-of select="@name"/>
    </code>
    <xsl:if test="@type">
      <xsl:text>: </xsl:text>
      <xsl:apply-templates select="@type"/>
    </xsl:if>
    <xsl:call-template name="occurs"/>
    <xsl:apply-templates select="*"/>
  </xsl:template>

  <xsl:template match="xs:any">
    <em>any element</em>
    <xsl:if test="@namespace and @namespace != '##any'">
      <xsl:value-of select="concat(' from ', @namespace)"/>
    </xsl:if>
    <xsl:call-template name="occurs"/>
  </xsl:template>

  <xsl:template match="xs:extension">
    <p>Extends <xsl:apply-templates select="@base"/>.</p>
    <xsl:apply-templates select="*[not(self::xs:attribute)]"/>
    <xsl:call-template name="attribute-table"/>
  </xsl:template>

  <xsl:template name="occurs">
    <xsl:variable name="min" select="concat(@minOccurs, substring('1', 1 + boolean(@minOccurs)))"/>
    <xsl:variable name="max" select="concat(@maxOccurs, substring('1', 1 + boolean(@maxOccurs)))"/>
    <xsl:if test="$min != 1 or $max != 1">
      <span class="occurs">
        <xsl:choose>
          <xsl:when test="$min = 0 and $max = 1">optional</xsl:when>
          <xsl:when test="$max = 'unbounded'">
            <xsl:value-of select="concat($min, ' or more')"/>
          </xsl:when>
          <xsl:otherwise>
            <xsl:value-of select="concat($min, ' to ', $max)"/>
          </xsl:otherwise>
        </xsl:choose>
      </span>
    </xsl:if>
  </xsl:template>

  <xsl:template name="attribute-table">
    <xsl:if test="xs:attribute">
      <table>
        <tr>
          <th>Attribute</th>
          <th>Type</th>
          <th>Use</th>
        </tr>
        <xsl:for-each select="xs:attribute">
          <xsl:sort select="@use = 'required'" order="descending"/>
          <tr>
            <td>
              <xsl:value-of select="@name | @ref"/>
            </td>
            <td>
              <xsl:apply-templates select="@type | xs:simpleType"/>
            </td>
            <td>
              <xsl:choose>
                <xsl:when test="@fixed">always <xsl:value-of select="@fixed"/></xsl:when>
                <xsl:when test="@default"><xsl:value-of select="@default"/> if absent</xsl:when>
                <xsl:when test="@use = 'required'">required</xsl:when>
                <xsl:otherwise>optional</xsl:otherwise>
              </xsl:choose>
            </td>
          </tr>
        </xsl:for-each>
      </table>
    </xsl:if>
  </xsl:template>

  <!-- Simple types -->

  <xsl:template match="xs:restriction">
    <p>Restricts <xsl:apply-templates select="@base"/>.</p>
    <xsl:if test="xs:enumeration">
      <ul>
        <xsl:for-each select="xs:enumeration">
          <li>
            <code>
              <xsl:value-of select="@value"/>
            </code>
            <xsl:apply-templates select="xs:annotation"/>
          </li>
        </xsl:for-each>
      </ul>
    </xsl:if>
    <xsl:for-each select="*[@value][not(self::xs:enumeration)]">
      <div>
        <xsl:value-of select="concat(local-name(), ': ', @value)"/>
      </div>
    </xsl:for-each>
  </xsl:template>

  <xsl:template match="xs:list">
    <p>A list of <xsl:apply-templates select="@itemType"/>, separated by spaces.</p>
  </xsl:template>

  <!-- Links from a qualified name to its definition -->

  <xsl:template match="@type | @base | @ref | @itemType">
    <xsl:variable name="prefix" select="substring-before(., ':')"/>
    <xsl:variable name="local" select="substring(., string-length($prefix) + 1 + boolean($prefix))"/>
    <xsl:variable name="uri" select="string(../namespace::*[name() = $prefix])"/>
    <xsl:variable name="definition"
                  select="key('type', $local)[name(current()) != 'ref'] | key('element', $local)[name(current()) = 'ref']"/>
    <xsl:choose>
      <xsl:when test="$uri = $built-in">
        <code>
          <xsl:value-of select="$local"/>
        </code>
      </xsl:when>
      <xsl:when test="$uri = $target and $definition">
        <a href="#{generate-id($definition)}">
          <xsl:value-of select="$local"/>
        </a>
      </xsl:when>
      <xsl:otherwise>
        <span class="missing" title="Defined in {$uri}">
          <xsl:value-of select="."/>
        </span>
      </xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <!-- The source listing -->

  <xsl:template match="xs:annotation" mode="source"/>

  <xsl:template match="*" mode="source">
    <xsl:param name="indent" select="''"/>
    <xsl:variable name="children" select="*[not(self::xs:annotation)]"/>
    <xsl:value-of select="$indent"/>
    <span class="tag">
      <xsl:value-of select="concat('&lt;', name())"/>
    </span>
    <xsl:apply-templates select="@*" mode="source"/>
    <xsl:choose>
      <xsl:when test="$children">
        <span class="tag">&gt;&#10;</span>
        <xsl:apply-templates select="$children" mode="source">
          <xsl:with-param name="indent" select="concat($indent, $indent-step)"/>
        </xsl:apply-templates>
        <xsl:value-of select="$indent"/>
        <span class="tag">
          <xsl:value-of select="concat('&lt;/', name(), '&gt;&#10;')"/>
        </span>
      </xsl:when>
      <xsl:otherwise>
        <span class="tag">/&gt;&#10;</span>
      </xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="@*" mode="source">
    <xsl:value-of select="concat(' ', name(), '=')"/>
    <span class="value">
      <xsl:text>"</xsl:text>
      <xsl:value-of select="."/>
      <xsl:text>"</xsl:text>
    </span>
  </xsl:template>

</xsl:stylesheet>
