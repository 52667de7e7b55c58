<BODED>
  <INIT url="{{start}}" service="List" />
  <SERVICE name="List">
    <FOREACH css="li > a, li > button"><EVENT service="Detail" xpath="." /></FOREACH>
    <EVENT service="List" css="#next" />
  </SERVICE>
  <SERVICE name="Detail">
    <VAR name="name" css="aside h2" take="first" />
    <VAR name="note" css="aside p" take="first" />
    <BODEDLET code="save" />
  </SERVICE>
</BODED>
