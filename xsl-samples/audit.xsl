<?xml version="1.0" encoding="UTF-8"?>
<!--
  Turns the XML of a server audit into a report for the operations team:
  a summary, the findings by severity, one section for each host, and the
  password policies that are in force.
-->
<xsl:stylesheet version="1.0"
                xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
                xmlns:math="http://exslt.org/math"
                exclude-result-prefixes="math">

  <xsl:output method="html" encoding="UTF-8" indent="yes" doctype-system="about:legacy-compat"/>
  <xsl:strip-space elements="audit host packages services findings policies"/>

  <xsl:param name="title" select="'Server audit'"/>
  <xsl:param name="min-score" select="0"/>
  <xsl:param name="disk-warning" select="80"/>
  <xsl:param name="show-packages" select="true()"/>

  <xsl:key name="host-by-id" match="host" use="@id"/>
  <xsl:key name="findings-by-host" match="finding" use="@host"/>
  <xsl:key name="findings-by-severity" match="finding" use="@severity"/>
  <xsl:key name="hosts-by-policy" match="host" use="@policy"/>

  <xsl:decimal-format name="plain" decimal-separator="." grouping-separator="," NaN="n/a"/>

  <xsl:attribute-set name="data-table">
    <xsl:attribute name="class">data</xsl:attribute>
    <xsl:attribute name="role">table</xsl:attribute>
  </xsl:attribute-set>

  <xsl:attribute-set name="number-cell">
    <xsl:attribute name="class">number</xsl:attribute>
  </xsl:attribute-set>

  <xsl:variable name="lower" select="'abcdefghijklmnopqrstuvwxyz'"/>
  <xsl:variable name="upper" select="'ABCDEFGHIJKLMNOPQRSTUVWXYZ'"/>
  <xsl:variable name="reported" select="/audit/findings/finding[@score &gt;= $min-score]"/>

  <!-- The page -->

  <xsl:template match="/">
    <html lang="en">
      <head>
        <title>
          <xsl:value-of select="concat($title, ': ', audit/@site)"/>
        </title>
        <xsl:call-template name="styles"/>
      </head>
      <body>
        <xsl:apply-templates select="audit"/>
      </body>
    </html>
  </xsl:template>

  <xsl:template name="styles">
    <style>
      body { font: 15px/1.5 sans-serif; margin: 2em auto; max-width: 60em }
      table.data { border-collapse: collapse; width: 100% }
      table.data th, table.data td { border-bottom: 1px solid #ddd; padding: .3em .6em }
      td.number { text-align: right }
      .badge { border-radius: 3px; color: white; padding: 0 .4em }
      .badge.high { background: #b3261e }
      .badge.medium { background: #b26a00 }
      .badge.low { background: #4a6572 }
      .meter { background: #eee; width: 10em }
      .meter div { background: #4a6572; height: .8em }
      .meter.full div { background: #b3261e }
    </style>
  </xsl:template>

  <xsl:template match="audit">
    <header>
      <h1>
        <xsl:value-of select="$title"/>
      </h1>
      <p>
        <xsl:value-of select="@site"/>
        <xsl:text>, </xsl:text>
        <xsl:call-template name="long-date">
          <xsl:with-param name="date" select="@date"/>
        </xsl:call-template>
      </p>
    </header>
    <nav>
      <ol>
        <xsl:apply-templates select="host" mode="contents">
          <xsl:sort select="@name"/>
        </xsl:apply-templates>
      </ol>
    </nav>
    <xsl:call-template name="summary"/>
    <xsl:apply-templates select="findings"/>
    <xsl:apply-templates select="host">
      <xsl:sort select="@name"/>
    </xsl:apply-templates>
    <xsl:apply-templates select="policies"/>
  </xsl:template>

  <xsl:template match="host" mode="contents">
    <li>
      <a href="#host-{@id}">
        <xsl:value-of select="@name"/>
      </a>
      <xsl:if test="key('findings-by-host', @id)[@severity = 'high']">
        <xsl:text> </xsl:text>
        <span class="badge high">act now</span>
      </xsl:if>
    </li>
  </xsl:template>

  <!-- Summary -->

  <xsl:template name="summary">
    <section id="summary">
      <h2>Summary</h2>
      <p>
        <xsl:call-template name="count-of">
          <xsl:with-param name="count" select="count($reported)"/>
          <xsl:with-param name="noun" select="'finding'"/>
        </xsl:call-template>
        <xsl:text> on </xsl:text>
        <xsl:call-template name="count-of">
          <xsl:with-param name="count" select="count(host)"/>
          <xsl:with-param name="noun" select="'host'"/>
        </xsl:call-template>
        <xsl:text>.</xsl:text>
      </p>
      <table xsl:use-attribute-sets="data-table">
        <tr>
          <th>Severity</th>
          <th>Findings</th>
          <th>Mean score</th>
        </tr>
        <xsl:for-each select="$reported[generate-id() = generate-id(key('findings-by-severity', @severity)[1])]">
          <xsl:sort select="@score" data-type="number" order="descending"/>
          <xsl:variable name="group" select="key('findings-by-severity', @severity)"/>
          <tr>
            <td>
              <xsl:apply-templates select="@severity"/>
            </td>
            <td xsl:use-attribute-sets="number-cell">
              <xsl:value-of select="count($group)"/>
            </td>
            <td xsl:use-attribute-sets="number-cell">
              <xsl:value-of select="format-number(sum($group/@score) div count($group), '0.0', 'plain')"/>
            </td>
          </tr>
        </xsl:for-each>
      </table>
    </section>
  </xsl:template>

  <xsl:template match="@severity">
    <span class="badge {.}">
      <xsl:call-template name="capitalize">
        <xsl:with-param name="text" select="."/>
      </xsl:call-template>
    </span>
  </xsl:template>

  <!-- Findings -->

  <xsl:template match="findings">
    <section id="findings">
      <h2>Findings</h2>
      <xsl:choose>
        <xsl:when test="$reported">
          <xsl:apply-templates select="$reported">
            <xsl:sort select="@score" data-type="number" order="descending"/>
          </xsl:apply-templates>
        </xsl:when>
        <xsl:otherwise>
          <p>Nothing scored <xsl:value-of select="$min-score"/> or more.</p>
        </xsl:otherwise>
      </xsl:choose>
    </section>
  </xsl:template>

  <xsl:template match="finding">
    <article id="finding-{@id}">
      <h3>
        <xsl:number value="position()" format="1. "/>
        <xsl:value-of select="normalize-space(summary)"/>
        <xsl:text> </xsl:text>
        <xsl:apply-templates select="@severity"/>
      </h3>
      <p>
        <xsl:text>On </xsl:text>
        <a href="#host-{@host}">
          <xsl:value-of select="key('host-by-id', @host)/@name"/>
        </a>
        <xsl:if test="@since">
          <xsl:text>, since </xsl:text>
          <xsl:call-template name="long-date">
            <xsl:with-param name="date" select="@since"/>
          </xsl:call-template>
        </xsl:if>
      </p>
      <xsl:apply-templates select="detail | remedy"/>
    </article>
  </xsl:template>

  <xsl:template match="detail">
    <p>
      <xsl:apply-templates/>
    </p>
  </xsl:template>

  <xsl:template match="remedy">
    <p class="remedy">
      <strong>Remedy: </strong>
      <xsl:apply-templates/>
    </p>
  </xsl:template>

  <xsl:template match="path | command">
    <code class="{local-name()}">
      <xsl:value-of select="."/>
    </code>
  </xsl:template>

  <!-- Hosts -->

  <xsl:template match="host">
    <section id="host-{@id}">
      <h2>
        <xsl:value-of select="@name"/>
      </h2>
      <dl>
        <dt>System</dt>
        <dd>
          <xsl:value-of select="concat(system/@name, ' ', system/@release)"/>
        </dd>
        <dt>Up for</dt>
        <dd>
          <xsl:call-template name="duration">
            <xsl:with-param name="seconds" select="system/@uptime"/>
          </xsl:call-template>
        </dd>
        <dt>Findings</dt>
        <dd>
          <xsl:for-each select="key('findings-by-host', @id)">
            <a href="#finding-{@id}">
              <xsl:value-of select="@id"/>
            </a>
            <xsl:if test="position() != last()">, </xsl:if>
          </xsl:for-each>
        </dd>
      </dl>
      <xsl:if test="disk">
        <table xsl:use-attribute-sets="data-table">
          <xsl:apply-templates select="disk"/>
        </table>
      </xsl:if>
      <xsl:apply-templates select="services"/>
      <xsl:if test="$show-packages">
        <xsl:apply-templates select="packages[package/@available]"/>
      </xsl:if>
    </section>
  </xsl:template>

  <xsl:template match="disk">
    <xsl:variable name="percent" select="round(100 * @used div @size)"/>
    <tr>
      <td>
        <xsl:value-of select="@mount"/>
      </td>
      <td xsl:use-attribute-sets="number-cell">
        <xsl:call-template name="bytes">
          <xsl:with-param name="amount" select="@size"/>
        </xsl:call-template>
      </td>
      <td>
        <div>
          <xsl:attribute name="class">
            <xsl:text>meter</xsl:text>
            <xsl:if test="$percent &gt;= $disk-warning"> full</xsl:if>
          </xsl:attribute>
          <div style="width: {$percent}%"/>
        </div>
      </td>
    </tr>
  </xsl:template>

  <xsl:template match="services">
    <h3>Services</h3>
    <ul>
      <xsl:for-each select="service">
        <xsl:sort select="@port" data-type="number"/>
        <li>
          <xsl:value-of select="concat(@name, ' on ', @port, '/', @protocol)"/>
          <xsl:choose>
            <xsl:when test="starts-with(@bind, '127.')"> (local only)</xsl:when>
            <xsl:when test="not(@tls = 'yes')">
              <strong> (not encrypted)</strong>
            </xsl:when>
          </xsl:choose>
        </li>
      </xsl:for-each>
    </ul>
  </xsl:template>

  <xsl:template match="packages">
    <h3>Updates</h3>
    <table xsl:use-attribute-sets="data-table">
      <xsl:for-each select="package[@available and @available != @version]">
        <tr>
          <td>
            <xsl:value-of select="@name"/>
          </td>
          <td>
            <xsl:value-of select="concat(@version, ' &#x2192; ', @available)"/>
          </td>
        </tr>
      </xsl:for-each>
    </table>
  </xsl:template>

  <!-- Password policies -->

  <xsl:template match="policies">
    <section id="policies">
      <h2>Password policies</h2>
      <table xsl:use-attribute-sets="data-table">
        <tr>
          <th>Policy</th>
          <th>Hosts</th>
          <th>Length</th>
          <th>Possible passwords</th>
        </tr>
        <xsl:apply-templates select="policy"/>
      </table>
    </section>
  </xsl:template>

  <xsl:template match="policy">
    <xsl:variable name="alphabet" select="sum(class/@size)"/>
    <tr>
      <td>
        <xsl:value-of select="@name"/>
      </td>
      <td xsl:use-attribute-sets="number-cell">
        <xsl:value-of select="count(key('hosts-by-policy', @id))"/>
      </td>
      <td xsl:use-attribute-sets="number-cell">
        <xsl:value-of select="@length"/>
      </td>
      <td xsl:use-attribute-sets="number-cell">
        <xsl:call-template name="magnitude">
          <xsl:with-param name="number" select="math:power($alphabet, @length)"/>
        </xsl:call-template>
      </td>
    </tr>
  </xsl:template>

  <!-- Formatting -->

  <xsl:template name="magnitude">
    <xsl:param name="number"/>
    <xsl:choose>
      <xsl:when test="$number &lt; 1000000">
        <xsl:value-of select="format-number($number, '#,##0', 'plain')"/>
      </xsl:when>
      <xsl:otherwise>
        <span title="{$number}">
          <xsl:text>about 10</xsl:text>
          <sup>
            <xsl:value-of select="floor(math:log($number) div math:log(10))"/>
          </sup>
        </span>
      </xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template name="bytes">
    <xsl:param name="amount"/>
    <xsl:param name="units" select="'B KiB MiB GiB TiB '"/>
    <xsl:variable name="larger" select="substring-after($units, ' ')"/>
    <xsl:choose>
      <xsl:when test="$amount &gt;= 1024 and $larger">
        <xsl:call-template name="bytes">
          <xsl:with-param name="amount" select="$amount div 1024"/>
          <xsl:with-param name="units" select="$larger"/>
        </xsl:call-template>
      </xsl:when>
      <xsl:otherwise>
        <xsl:value-of select="concat(format-number($amount, '0.#', 'plain'), '&#160;', substring-before($units, ' '))"/>
      </xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template name="duration">
    <xsl:param name="seconds"/>
    <xsl:variable name="days" select="floor($seconds div 86400)"/>
    <xsl:if test="$days &gt; 0">
      <xsl:call-template name="count-of">
        <xsl:with-param name="count" select="$days"/>
        <xsl:with-param name="noun" select="'day'"/>
      </xsl:call-template>
      <xsl:text> and </xsl:text>
    </xsl:if>
    <xsl:call-template name="count-of">
      <xsl:with-param name="count" select="floor(($seconds mod 86400) div 3600)"/>
      <xsl:with-param name="noun" select="'hour'"/>
    </xsl:call-template>
  </xsl:template>

  <xsl:template name="long-date">
    <xsl:param name="date"/>
    <xsl:variable name="month" select="number(substring($date, 6, 2))"/>
    <time datetime="{$date}">
      <xsl:value-of select="number(substring($date, 9, 2))"/>
      <xsl:text> </xsl:text>
      <xsl:value-of select="substring('JanFebMarAprMayJunJulAugSepOctNovDec', 3 * $month - 2, 3)"/>
      <xsl:text> </xsl:text>
      <xsl:value-of select="substring($date, 1, 4)"/>
    </time>
  </xsl:template>

  <xsl:template name="count-of">
    <xsl:param name="count"/>
    <xsl:param name="noun"/>
    <xsl:value-of select="concat($count, ' ', $noun)"/>
    <xsl:if test="$count != 1">s</xsl:if>
  </xsl:template>

  <xsl:template name="capitalize">
    <xsl:param name="text"/>
    <xsl:value-of select="concat(translate(substring($text, 1, 1), $lower, $upper), substring($text, 2))"/>
  </xsl:template>

</xsl:stylesheet>
