<BODED>
  <INIT url="{{start}}" service="List" />
  <SERVICE name="List">
    <FOREACH css="a.product"><EVENT service="Product" xpath="." /></FOREACH>
    <EVENT service="List" css="#next" />
  </SERVICE>
  <SERVICE name="Product">
    <VAR name="name" css="h1" take="first" />
    <VAR name="price" css="#price" take="first" />
    <BODEDLET code="save" />
  </SERVICE>
</BODED>
