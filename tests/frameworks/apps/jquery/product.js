import $ from "jquery";

export default async function (view, id) {
  const { name, price } = await $.getJSON(`/api/product/${id}`);
  const drawer = $("<div id=drawer>").one("transitionend", () => drawer.load(`/api/stock/${id}`));
  const button = $("<button id=open>Stock</button>").on("click", () => drawer.addClass("open"));
  view.append($("<h1>").text(name), $("<p id=price>").text(price), button, drawer);
}
