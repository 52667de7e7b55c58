<BODED>
  <INIT url="{{start}}/?token={{token}}" service="Login" />
  <SERVICE name="Login">
    <DO css="#user" type="ONCHANGE" value="{{user}}" />
    <DO css="#code" type="ONCHANGE" value="{{code}}" />
    <DO css="#enter" />
    <VAR name="account" css="h1" take="first" />
    <EVENT service="Order" css="#basket" />
    <EVENT service="List" css="#next" />
  </SERVICE>
  <SERVICE name="Order">
    <VAR name="text" css="#out" take="first" />
    <BODEDLET code="save" />
    <EVENT service="Detail" url="/terms" />
    <DO css="#buy" />
    <VAR name="text" css="#out" take="first" />
    <BODEDLET code="save" />
  </SERVICE>
  <SERVICE name="List">
    <FOREACH css="li"><EVENT service="Detail" xpath="." /></FOREACH>
    <EVENT service="Detail" css="#help" once="true" />
    <EVENT service="List" css="#next" />
  </SERVICE>
  <SERVICE name="Detail">
    <VAR name="text" css="#out" take="first" />
    <BODEDLET code="save" />
  </SERVICE>
</BODED>
