<!-- The first topic of the demo site, with each row cleaned by a Serrano wrapper. -->
<BODED>
  <INIT url="bib/index.html" service="Start" />
  <SERVICE name="Start">
    <DO css="a.category" />
    <EVENT service="Papers" css="a.topic" />
  </SERVICE>
  <SERVICE name="Papers">
    <VAR name="topic" xpath="string(//H1)" />
    <FOREACH name="Row" css="tr.paper">
      <SCRAPE wrapper="bib-paper.json" />
    </FOREACH>
    <EVENT service="Papers" css="a.next" />
  </SERVICE>
</BODED>
