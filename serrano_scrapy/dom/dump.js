// Describes the live DOM for Page.from_dump. The tree travels as XML, by the rules of names.py and tree.py.

// Taken from the prototypes before the page runs: a form's controls hide its properties by name.
const unbind = method => Function.prototype.call.bind(method);
const getter = (type, name) => unbind(Object.getOwnPropertyDescriptor(type.prototype, name).get);
const firstChild = getter(Node, "firstChild");
const nextSibling = getter(Node, "nextSibling");
const nodeType = getter(Node, "nodeType");
const baseURI = getter(Node, "baseURI");
const tagName = getter(Element, "tagName");
const namespaceURI = getter(Element, "namespaceURI");
const openRoot = getter(Element, "shadowRoot");
const attributes = getter(Element, "attributes");
const offsetWidth = getter(HTMLElement, "offsetWidth");
const offsetHeight = getter(HTMLElement, "offsetHeight");
const documentElement = getter(Document, "documentElement");
const characterSet = getter(Document, "characterSet");
const getAttribute = unbind(Element.prototype.getAttribute);
const getAttributeNames = unbind(Element.prototype.getAttributeNames);
const checkVisibility = unbind(Element.prototype.checkVisibility);
const { Map, Range, Set, WeakMap, WeakSet, encodeURIComponent, getComputedStyle } = globalThis;

const ELEMENT = 1, TEXT = 3, CDATA = 4, INSTRUCTION = 7, COMMENT = 8;
const HTML = "http://www.w3.org/1999/xhtml";
const SHADOW_END = "<?shadow-end?>";
const MAX_DEPTH = 2000; // Under libxml2's limit. Deeper elements become siblings, in the same order.
const LETTERS = "a-z_\\u00c0-\\u00d6\\u00d8-\\u00f6\\u00f8-\\u02ff\\u0370-\\u037d\\u037f-\\u1fff\\u3001-\\ud7ff";
const ODD_IN_NAME = new RegExp(`^[^${LETTERS}]|[^${LETTERS}0-9.-]|_(?=x[0-9a-f])|^x(?=mlns$)`, "gu");
const UNSAFE_IN_TEXT = /[&<>\0-\x08\x0b-\x1f\ufffe\uffff]/g;
const UNSAFE_IN_VALUE = /[&<"\0-\x1f\ufffe\uffff]/g;
const FORBIDDEN = /[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g;

const names = new Map();
const passwords = new WeakSet(); // A "show password" button changes the type, but not the secret.

const closedRoots = new WeakMap(); // by host

Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
  apply(attach, host, [options]) {
    // A root that the markup declared as closed has been opened on its way here, and the modes must agree.
    const isDeclared = options?.mode === "closed" && openRoot(host) !== null;
    const root = attach.call(host, isDeclared ? { ...options, mode: "open" } : options);
    if (root.mode === "closed") closedRoots.set(host, root);
    return root;
  },
});

// Open or closed.
export const shadowRootOf = element => openRoot(element) ?? closedRoots.get(element) ?? null;

const reference = character => `&#${character.charCodeAt(0) || 0xfffd};`;
const escape = (text, unsafe) => (text.search(unsafe) < 0 ? text : text.replace(unsafe, reference));
const comment = text => `<!--${text.replace(FORBIDDEN, "\ufffd").replace(/-(?=-|$)/g, "\ufdd0")}-->`;

function treeName(name) {
  let known = names.get(name);
  if (known === undefined) {
    known = name.toLowerCase().replace(ODD_IN_NAME, odd => `_x${odd.codePointAt(0).toString(16)}_`);
    names.set(name, known);
  }
  return known;
}

function writeAttributes(element, isSecret) {
  const written = getAttributeNames(element);
  let xml = "";
  const seen = written.length > 1 ? new Set() : null; // XML allows no name twice; namespaces and case do.
  for (let i = 0; i < written.length; i++) {
    const name = treeName(written[i]);
    // React copies what is typed into the value attribute.
    if ((isSecret && name === "value") || seen?.has(name)) continue;
    seen?.add(name);
    const value = getAttribute(element, written[i]) ?? attributes(element)[i].value;
    xml += ` ${name}="${escape(value, UNSAFE_IN_VALUE)}"`;
  }
  return xml;
}

function noteState(dump, control, name, position) {
  if (name === "option" ? control.selected : control.checked) dump.chosen.push(position);
  if (name === "option" || control.type === "checkbox" || control.type === "radio") return;
  if (control.type === "password") passwords.add(control);
  else if (!passwords.has(control) && control.value !== control.defaultValue) {
    dump.values.push([position, String(control.value).toWellFormed()]);
  }
}

// The element children as the Python tree has them: those of a shadow root, then the element's own.
export function childrenOf(element) {
  const found = [];
  const parents = [shadowRootOf(element), element];
  for (let i = 0; i < parents.length; i++) {
    for (let node = parents[i] && firstChild(parents[i]); node !== null; node = nextSibling(node)) {
      if (nodeType(node) === ELEMENT) found.push(node);
    }
  }
  return found;
}

// The rectangle around the element's own text nodes, or around a field. Null if they take no room.
function ownRectangle(element, name) {
  if (name === "input" || name === "textarea" || name === "select") return element.getBoundingClientRect();
  let range = null;
  for (const parent of [shadowRootOf(element), element]) {
    for (let node = parent && firstChild(parent); node !== null; node = nextSibling(node)) {
      if (nodeType(node) !== TEXT || !node.data.trim()) continue;
      if (range === null) (range = new Range()).setStartBefore(node);
      range.setEndAfter(node);
    }
    if (range !== null) return range.getBoundingClientRect();
  }
  return null;
}

// Where the element's own text is drawn, and in which type, as layout.py's Box has it. Null if nobody sees it.
function boxOf(element, name, fonts) {
  const rectangle = ownRectangle(element, name);
  if (!rectangle?.width || !rectangle.height) return null;
  const style = getComputedStyle(element);
  if (style.visibility !== "visible" || !(style.display === "contents" || checkVisibility(element))) return null;
  // Text for screen readers is cut down to one pixel.
  if (style.overflowX !== "visible" && longerSide(element) <= 1) return null;
  const font = `${style.fontWeight} ${style.fontSize} ${style.color}`;
  if (!fonts.has(font)) fonts.set(font, fonts.size);
  const { left, top, right, bottom } = rectangle;
  return [...[left, top, right, bottom].map(Math.round), fonts.get(font)];
}

const longerSide = element => (namespaceURI(element) === HTML ? Math.max(offsetWidth(element), offsetHeight(element)) : Infinity);

// `dump` is plain JSON for Page.from_dump; `elements` are the live elements, in the order of Page.elements.
export function dumpDocument(withLayout) {
  // A frame made by script or from srcdoc takes its base from its parent, which its URL does not tell.
  const base = location.protocol === "about:" ? baseURI(document) : null;
  const hidden = withLayout ? [] : null, boxes = withLayout ? [] : null, fonts = new Map();
  const dump = { xml: "<html/>", encoding: characterSet(document), base, values: [], chosen: [], hidden, boxes };
  const elements = [];
  const resumeAt = [], endTags = []; // One entry for each open element or shadow root.
  let node = documentElement(document), xml = "", depth = 0;
  if (node === null) return { dump, elements };
  do {
    if (node === null) {
      const endTag = endTags.pop();
      if (endTag && endTag !== SHADOW_END) depth--;
      xml += endTag;
      node = resumeAt.pop();
      continue;
    }
    const type = nodeType(node);
    if (type !== ELEMENT) {
      if (type === TEXT || type === CDATA) xml += escape(node.data, UNSAFE_IN_TEXT);
      else if (type === COMMENT) xml += comment(node.data);
      else if (type === INSTRUCTION) xml += comment(`?${node.target} ${node.data}?`);
      node = nextSibling(node);
      continue;
    }
    const name = treeName(tagName(node));
    const position = elements.push(node) - 1;
    const isControl = name === "input" || name === "option" || name === "textarea";
    if (isControl && namespaceURI(node) === HTML) noteState(dump, node, name, position);
    // jQuery 1.11's rule, by which an SVG element is never hidden.
    if (withLayout && namespaceURI(node) === HTML && offsetWidth(node) <= 0 && offsetHeight(node) <= 0) {
      hidden.push(position);
    }
    const box = withLayout && boxOf(node, name, fonts);
    if (box) boxes.push([position, ...box]);
    xml += `<${name}${writeAttributes(node, isControl && passwords.has(node))}${depth < MAX_DEPTH ? ">" : "/>"}`;
    const content = name === "template" && namespaceURI(node) === HTML && node.innerHTML;
    if (content) xml += `<?content ${encodeURIComponent(content.toWellFormed())}?>`;
    resumeAt.push(nextSibling(node));
    endTags.push(depth < MAX_DEPTH ? `</${name}>` : "");
    if (depth < MAX_DEPTH) depth++;
    const shadow = shadowRootOf(node);
    if (shadow !== null) {
      resumeAt.push(firstChild(node));
      // Where a script fills the slots by hand, names do not tell what they show, so all of the host is read.
      endTags.push(depth < MAX_DEPTH && shadow.slotAssignment === "named" ? SHADOW_END : "");
    }
    node = firstChild(shadow ?? node);
  } while (endTags.length);
  dump.xml = xml.toWellFormed();
  return { dump, elements };
}
