<BODED>
  <INIT url="{{start}}/0" service="Detail" />
  <SERVICE name="Detail">
    <VAR name="name" css="aside h2" take="first" />
    <VAR name="note" css="aside p" take="first" />
    <BODEDLET code="save" />
  </SERVICE>
</BODED>
