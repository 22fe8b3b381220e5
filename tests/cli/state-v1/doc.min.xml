<list>
  <item id="i3"><needle3/></item>
  
  <item id="i10"><needle10/></item><item id="i16">text 16</item>
  <item id="i17"><needle17/></item></list>