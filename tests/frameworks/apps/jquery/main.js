import $ from "jquery";
import { DEBOUNCE, KINDS, whenSeen } from "../shared.js";
import "../style.css";

const rows = (products) =>
  products.map(({ id, name }) => $("<li>").append($("<a>", { class: "product", href: `#/product/${id}`, text: name })));

const views = {
  async ""(view, _, query) {
    const data = await $.getJSON("/api/products", { page: query.get("page") ?? 1 });
    const next = $("<button id=next>Next</button>").prop("disabled", !data.more);
    view.append($("<ul>").append(rows(data.products)), next.on("click", () => (location.hash = `/?page=${data.page + 1}`)));
  },
  product: async (view, id) => (await import("./product.js")).default(view, id),
  search(view) {
    let timer;
    view.html("<input id=q><select id=kind></select><ul></ul>");
    $("#kind").append(KINDS.map(([value, text]) => $("<option>", { value, text })));
    function search() {
      const query = { q: $("#q").val().toLowerCase(), kind: $("#kind").val() };
      if (query.q) $.getJSON("/api/search", query, (found) => $("ul").empty().append(rows(found)));
    }
    function later() {
      clearTimeout(timer);
      timer = setTimeout(search, DEBOUNCE);
    }
    // Older code listens for keys, not for input.
    view.on("keyup", "#q", later).on("change", "#kind", later);
  },
  feed(view) {
    let page = 0;
    view.html("<ul></ul><div id=end></div>");
    const stop = whenSeen($("#end")[0], async () => {
      const data = await $.getJSON("/api/products", { page: ++page });
      $("ul").append(rows(data.products));
      if (!data.more) stop();
    });
  },
  login(view) {
    view.html("<form><input id=user><input id=password type=password><button id=enter disabled>Log in</button></form>");
    view.on("input", () => $("#enter").prop("disabled", !$("#user").val() || !$("#password").val()));
    view.on("submit", async (event) => {
      event.preventDefault();
      const data = JSON.stringify({ user: $("#user").val(), password: $("#password").val() });
      const { token } = await $.post({ url: "/api/login", contentType: "application/json", data });
      $.ajaxSetup({ headers: { Authorization: token } });
      location.hash = "/account";
    });
  },
  async account(view) {
    const orders = await $.getJSON("/api/orders");
    view.append(orders.map((text) => $("<button>", { class: "order", text })), "<p id=total></p>");
    view.on("click", ".order", ({ target }) => $("#total").load(`/api/order/${$(target).text()}`));
  },
};

function route() {
  const url = new URL(location.hash.slice(1) || "/", location.origin);
  const [, name, id] = url.pathname.split("/");
  $("main").fadeOut(200, function () {
    views[name]($(this).off().empty().fadeIn(200), id, url.searchParams);
  });
}

$(() => {
  const links = ["search", "feed", "login"].map((text) => $("<a>", { href: `#/${text}`, text }));
  $("#app").append($("<nav>").append(links), "<main>");
  $(window).on("hashchange", route);
  route();
});
