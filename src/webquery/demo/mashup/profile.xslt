<?xml version="1.0" encoding="UTF-8"?>
<xsl:stylesheet version="3.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" expand-text="yes">
  <xsl:output method="html"/>
  <xsl:template match="/part">
    <style xsl:expand-text="no">
      h3 { display: flex; gap: 1rem; align-items: center; margin: 0; font: 600 1.7rem Georgia, serif; }
      h3 img { width: 90px; border-radius: .3rem; }
      dl { display: grid; grid-template-columns: auto 1fr; gap: .35rem 1.5rem; margin: 0; }
      dt { opacity: .7; }
      dd { margin: 0; font-weight: 600; }
    </style>
    <h3>
      <img src="{content[1]/item/@src}" alt="{content[1]/item/@alt}"/>
      <span>{content[2]/item}</span>
    </h3>
    <p>{content[3]/item}</p>
    <dl>
      <xsl:for-each select="content[4]/item">
        <dt>{field[1]}</dt>
        <dd>{field[2]}</dd>
      </xsl:for-each>
    </dl>
  </xsl:template>
</xsl:stylesheet>
