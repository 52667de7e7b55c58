<BODED>
  <INIT url="{{start}}" service="Categories" />
  <SERVICE name="Categories">
    <FOREACH from="//TABLE/TR/TD/A"><EVENT service="Topics" xpath="." /></FOREACH>
  </SERVICE>
  <SERVICE name="Topics">
    <FOREACH from="//TABLE/TR/TD/A"><EVENT service="Papers" xpath="." /></FOREACH>
  </SERVICE>
  <SERVICE name="Papers">
    <VAR name="topic" xpath="string(//H1)" />
    <VAR name="title" xpath="//TABLE/TR/TD[1]" />
    <VAR name="author" xpath="//TABLE/TR/TD[2]" />
    <VAR name="venue" xpath="//TABLE/TR/TD[3]" />
    <BODEDLET code="rows" />
    <EVENT service="Papers" css="#next" />
  </SERVICE>
</BODED>
