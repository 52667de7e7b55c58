<BODED>
  <INIT url="{{start}}" service="List" />
  <SERVICE name="List">
    <DO type="ONSCROLL" repeat="true" />
    <VAR name="name" css="li b" />
    <VAR name="note" css="li span" />
    <BODEDLET code="rows" />
  </SERVICE>
</BODED>
