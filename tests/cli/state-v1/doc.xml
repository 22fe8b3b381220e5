<list>
  <item id="i0">text 0</item>
  <item id="i1">text 1</item>
  <item id="i2">text 2</item>
  <item id="i3"><needle3/></item>
  <item id="i4">text 4</item>
  <item id="i5">text 5</item>
  <item id="i6">text 6</item>
  <item id="i7">text 7</item>
  <item id="i8">text 8</item>
  <item id="i9">text 9</item>
  <item id="i10"><needle10/></item>
  <item id="i11">text 11</item>
  <item id="i12">text 12</item>
  <item id="i13">text 13</item>
  <item id="i14">text 14</item>
  <item id="i15">text 15</item>
  <item id="i16">text 16</item>
  <item id="i17"><needle17/></item>
  <item id="i18">text 18</item>
  <item id="i19">text 19</item>
  <item id="i20">text 20</item>
</list>
