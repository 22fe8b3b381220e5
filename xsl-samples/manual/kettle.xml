<?xml version="1.0" encoding="UTF-8"?>
<manual>
  <title>Kettles <emphasis>K1</emphasis> and <emphasis>K2</emphasis></title>
  <chapter id="safety">
    <title>Safety</title>
    <warning><para>Never put the base in water.</para></warning>
    <para>Use an earthed socket.<footnote>An extension lead must carry 10 A.</footnote></para>
  </chapter>
  <chapter id="use">
    <title>Boiling water</title>
    <steps>
      <step>Fill the kettle to between the two marks.</step>
      <step models="K2">Choose a temperature with <button>+</button> and <button>-</button>.</step>
      <step>Press <button>Start</button>.</step>
    </steps>
    <figure file="panel.png" models="K2">The panel on the base</figure>
    <tip><para>If it gets loud, see <see chapter="care"/>.</para></tip>
  </chapter>
  <chapter id="care">
    <title>Descaling</title>
    <para>Descale once a month where the water is hard.</para>
    <steps>
      <step>Boil half a litre with a spoon of citric acid.</step>
      <step>Wait an hour, then rinse <emphasis>twice</emphasis>.</step>
    </steps>
    <specs>
      <spec name="Capacity" unit="l">1.7</spec>
      <spec name="Power" unit="W" models="K1">1800</spec>
      <spec name="Power" unit="W" models="K2">2200</spec>
    </specs>
  </chapter>
</manual>
