<BODED>
  <INIT url="https://shop.example/" service="Table" />
  <SERVICE name="Table">
    <VAR name="name" css="td.name" />
    <VAR name="town" css="td:nth-child(2)" />
    <VAR name="count" css="td.count" />
    <VAR name="link" xpath="//TD/A/@href" />
    <BODEDLET code="rows" />
  </SERVICE>
</BODED>
