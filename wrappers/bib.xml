<BODED>
  <INIT url="bib/index.html" service="Categories" />
  <SERVICE name="Categories">
    <FOREACH name="Link" css="a.category">
      <VAR name="Category" xpath="string(.)" />
      <EVENT service="Topics" xpath="." />
    </FOREACH>
  </SERVICE>
  <SERVICE name="Topics">
    <FOREACH name="Link" css="a.topic">
      <VAR name="Topic" xpath="string(.)" />
      <EVENT service="Papers" xpath="." />
    </FOREACH>
  </SERVICE>
  <SERVICE name="Papers">
    <VAR name="Title" css="td.title" />
    <VAR name="Venue" css="td.venue" />
    <VAR name="Year" css="td.year" />
    <BODEDLET code="rows" />
    <EVENT service="Papers" css="a.next" />
  </SERVICE>
</BODED>
